provider "azurerm" {
  features {}
}

locals {
  defaults = {
    location = "northeurope"
    sku      = "Standard"
    capacity = 1
  }

  hubs = {
    audit     = { capacity = 2 }
    telemetry = { location = "westeurope", capacity = 4 }
  }

  settings = { for name, hub in local.hubs : name => merge(local.defaults, hub) }
}

resource "azurerm_eventhub_namespace" "this" {
  for_each = local.settings

  name                = "evh-acme-${each.key}"
  resource_group_name = "rg-events"
  location            = lookup(each.value, "location", "uksouth")
  sku                 = each.value["sku"]
  capacity            = each.value.capacity
}
