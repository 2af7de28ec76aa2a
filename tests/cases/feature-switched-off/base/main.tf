locals {
  features = {
    audit   = true
    preview = true
  }
}

module "preview" {
  source = "./modules/preview"
  count  = lookup(local.features, "preview", false) ? 1 : 0
}

resource "random_uuid" "legacy" {}
