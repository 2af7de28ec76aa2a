variable "sites" {}

locals {
  subnets = flatten([
    for site_name, site in var.sites : [
      for name, subnet in site.subnets : merge(subnet, { key = "${site_name}-${name}" })
    ]
  ])
}

module "network" {
  source  = "../network"
  subnets = { for subnet in local.subnets : subnet.key => subnet }
}

resource "google_compute_address" "database" {
  name         = "database"
  address_type = "INTERNAL"
  region       = module.network.subnets["eu-data"].region
  subnetwork   = module.network.subnets["eu-data"].id
}
