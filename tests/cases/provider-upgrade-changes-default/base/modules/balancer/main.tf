variable "name" {}
variable "tags" {}

resource "azurerm_lb" "this" {
  name                = var.name
  resource_group_name = "rg-legacy"
  location            = "northeurope"
  tags                = var.tags
}
