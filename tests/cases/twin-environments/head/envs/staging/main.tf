locals {
  environment = "staging"
  generation  = "v2"
}

module "cache" {
  source = "../../modules/cache"
  name   = "${local.environment}-${local.generation}"
}
