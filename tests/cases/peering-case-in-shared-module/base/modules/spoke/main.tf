variable "name" {}
variable "hub_id" {}
variable "forward" {}

resource "azurerm_virtual_network_peering" "to_hub" {
  name                      = "${var.name}-to-hub"
  resource_group_name       = "rg-${var.name}"
  virtual_network_name      = "vnet-${var.name}"
  remote_virtual_network_id = var.hub_id
  allow_forwarded_traffic   = var.forward
}
