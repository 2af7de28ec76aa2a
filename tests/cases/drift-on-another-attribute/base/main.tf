provider "azurerm" {
  features {}
}

resource "azurerm_availability_set" "web" {
  name                         = "avail-web"
  resource_group_name          = "rg-web"
  location                     = "northeurope"
  platform_fault_domain_count  = 2
  platform_update_domain_count = var.update_domains
  tags                         = { owner = "web" }
}
