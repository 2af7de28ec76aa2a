provider "azurerm" {
  features {}
}

locals {
  hub_id = "/subscriptions/00000000-0000-0000-0000-000000000000/resourceGroups/rg-hub/providers/Microsoft.Network/virtualNetworks/vnet-hub"
}

module "payments" {
  source  = "./modules/spoke"
  name    = "payments"
  hub_id  = local.hub_id
  forward = true
}

module "search" {
  source  = "./modules/spoke"
  name    = "search"
  hub_id  = local.hub_id
  forward = false
}
