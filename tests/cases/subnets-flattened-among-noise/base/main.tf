module "platform" {
  source = "./modules/platform"
  sites  = var.sites
}
