locals {
  sites = ["oak", "pine", "delta"]
}

module "site" {
  source = "./modules/site"
  count  = length(local.sites)

  name = local.sites[count.index]
}
