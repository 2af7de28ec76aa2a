locals {
  sites = ["oak", "pine", "delta"]
}

module "site" {
  source   = "./modules/site"
  for_each = toset(local.sites)

  name = each.key
}
