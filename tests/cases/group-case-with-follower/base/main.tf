provider "azurerm" {
  features {}
}

variable "group" {
  default = "RG-Payments"
}

locals {
  group = var.group
}

resource "azurerm_user_assigned_identity" "api" {
  name                = "id-api"
  location            = "northeurope"
  resource_group_name = local.group
}

resource "azurerm_role_assignment" "api" {
  scope                = "/subscriptions/00000000-0000-0000-0000-000000000000"
  role_definition_name = "Reader"
  principal_id         = azurerm_user_assigned_identity.api.principal_id
}
