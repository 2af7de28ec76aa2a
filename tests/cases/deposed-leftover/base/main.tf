module "edge" {
  source = "./modules/edge"
}
