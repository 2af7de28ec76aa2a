module "cache" {
  source = "./modules/name"
  parts  = ["shop", "cache"]
}

moved {
  from = random_pet.cache
  to   = module.cache.random_pet.this
}
