locals {
  features = {
    audit   = false
    preview = false
  }
}

module "preview" {
  source = "./modules/preview"
  count  = lookup(local.features, "preview", false) ? 1 : 0
}

removed {
  from = random_uuid.legacy

  lifecycle {
    destroy = false
  }
}
