provider "azurerm" {
  features {}
}
variable "subnet" { default = "/subscriptions/00000000-0000-0000-0000-000000000000/resourceGroups/RG-Net/providers/Microsoft.Network/virtualNetworks/v/subnets/s" }
locals {
  sub = "/subscriptions/00000000-0000-0000-0000-000000000000"
  rg  = "rg-app"
  o   = "two"
}
resource "azurerm_role_assignment" "a" {
  scope              = "${local.sub}/resourceGroups/${local.rg}"
  role_definition_id = "/providers/Microsoft.Authorization/roleDefinitions/b24988ac-6180-42a0-ab88-20f7382dd24c"
  principal_id       = "AAAAAAAA-0000-0000-0000-000000000000"
}
resource "azurerm_private_endpoint" "e" {
  name                = "e"
  location            = "westeurope"
  resource_group_name = local.rg
  subnet_id           = lower(var.subnet) == "" ? null : var.subnet
  private_service_connection {
    name                           = "c"
    private_connection_resource_id = "${local.sub}/resourceGroups/${local.rg}/providers/Microsoft.KeyVault/vaults/kv"
    is_manual_connection           = false
    subresource_names              = ["vault"]
  }
}
resource "azurerm_linux_virtual_machine" "v" {
  name                            = "v"
  location                        = "westeurope"
  resource_group_name             = local.rg
  size                            = "Standard_B1s"
  admin_username                  = "ops"
  admin_password                  = "Fake-secret-1234!"
  disable_password_authentication = false
  network_interface_ids           = ["${local.sub}/resourceGroups/rg-app/providers/Microsoft.Network/networkInterfaces/n"]
  custom_data                     = filebase64("${path.module}/init.sh")
  os_disk {
    caching              = "None"
    storage_account_type = "Standard_LRS"
  }
  source_image_reference {
    publisher = "a"
    offer     = "b"
    sku       = "c"
    version   = "latest"
  }
  tags = { o = local.o }
}
resource "azurerm_public_ip" "p" {
  name                = "p"
  location            = "westeurope"
  resource_group_name = local.rg
  allocation_method   = "Static"
}
resource "azurerm_storage_account" "s" {
  name                     = "sssss1"
  location                 = "westeurope"
  resource_group_name      = local.rg
  account_tier             = "Standard"
  account_replication_type = "ZRS"
}
resource "azurerm_managed_disk" "d" {
  name                 = "d"
  location             = "westeurope"
  resource_group_name  = local.rg
  storage_account_type = "Standard_LRS"
  create_option        = "Empty"
  disk_size_gb         = 100
  zone                 = "1"
}
resource "azurerm_subnet_route_table_association" "r" {
  for_each       = { a = var.subnet, b = "${var.subnet}2" }
  subnet_id      = each.value
  route_table_id = "${local.sub}/resourceGroups/${local.rg}/providers/Microsoft.Network/routeTables/t"
}
resource "azurerm_servicebus_namespace" "n" {
  name                = "sb-name-1"
  location            = "westeurope"
  resource_group_name = local.rg
  sku                 = "Standard"
}
