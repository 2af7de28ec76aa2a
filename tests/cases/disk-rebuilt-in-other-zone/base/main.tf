provider "azurerm" {
  features {}
}

variable "disks" {
  type = map(object({ zone = string }))
}

resource "azurerm_managed_disk" "this" {
  for_each = var.disks

  name                 = "disk-${each.key}"
  resource_group_name  = "rg-data"
  location             = "northeurope"
  storage_account_type = "Premium_LRS"
  create_option        = "Empty"
  disk_size_gb         = 128
  zone                 = each.value.zone
  tags                 = { owner = "data" }
}
