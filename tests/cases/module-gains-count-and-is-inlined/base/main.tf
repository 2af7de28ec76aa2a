module "audit" {
  source = "./modules/name"
  name   = "audit"
}

module "blue" {
  source = "./modules/name"
  name   = "blue"
}

module "green" {
  source = "./modules/name"
  name   = "green"
}
