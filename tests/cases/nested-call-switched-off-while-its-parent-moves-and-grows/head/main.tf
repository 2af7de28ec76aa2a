module "region" {
  source   = "./modules/site"
  for_each = toset(["oak", "pine"])

  name = each.key
}

moved {
  from = module.site
  to   = module.region
}
