provider "azurerm" {
  features {}
}

locals {
  identities = {
    backup = { location = "northeurope" }
    deploy = { location = "northeurope" }
  }
}

module "identity" {
  source   = "./modules/identity"
  for_each = local.identities

  name     = "id-${each.key}"
  location = each.value.location
}

import {
  for_each = local.identities

  to = module.identity[each.key].azurerm_user_assigned_identity.this
  id = "/subscriptions/00000000-0000-0000-0000-000000000000/resourceGroups/rg-identity/providers/Microsoft.ManagedIdentity/userAssignedIdentities/id-${each.key}"
}
