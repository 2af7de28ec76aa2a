locals {
  agent = {
    channel    = "stable"
    maintainer = "build"
    version    = "7.53.1"
  }
}

module "runner" {
  source = "./modules/runner"
  agent  = local.agent
}
