module "seed" {
  source = "./modules/job"
  name   = "seed"
}
