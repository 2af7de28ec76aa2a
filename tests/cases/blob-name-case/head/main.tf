provider "azurerm" {
  features {}
}

variable "release" {
  default = "Installer-Linux"
}

resource "azurerm_storage_blob" "installer" {
  name                   = "downloads/${lower(var.release)}.txt"
  storage_account_name   = "stacmepublic"
  storage_container_name = "public"
  type                   = "Block"
  source_content         = "See the release page."
}
