locals {
  environment = "prod"
  generation  = "v1"
}

module "cache" {
  source = "../../modules/cache"
  name   = "${local.environment}-${local.generation}"
}
