variable "name" {}
variable "location" {}

resource "azurerm_user_assigned_identity" "this" {
  name                = var.name
  location            = var.location
  resource_group_name = "rg-identity"
}
