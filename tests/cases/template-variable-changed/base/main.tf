locals {
  agent = {
    channel    = "stable"
    maintainer = "ops"
    version    = "7.52.0"
  }
}

module "runner" {
  source = "./modules/runner"
  agent  = local.agent
}
