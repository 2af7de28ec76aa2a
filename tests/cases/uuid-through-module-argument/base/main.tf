locals {
  defaults = {
    owner     = "platform"
    deploy_id = uuid()
  }
  settings = merge(local.defaults, { tier = "gold" })
}

module "licence" {
  source   = "./modules/licence"
  settings = local.settings
}
