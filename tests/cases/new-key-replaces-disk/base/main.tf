module "ledger" {
  source = "./modules/volume"
  name   = "ledger"
}

module "scratch" {
  source = "./modules/volume"
  name   = "scratch"
}
