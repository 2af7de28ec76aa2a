provider "azurerm" {
  features {}
}

resource "azurerm_kubernetes_cluster_node_pool" "apps" {
  name                  = "apps"
  kubernetes_cluster_id = "/subscriptions/00000000-0000-0000-0000-000000000000/resourceGroups/shop/providers/Microsoft.ContainerService/managedClusters/main"
  vm_size               = "Standard_D4s_v5"
  node_count            = 2
  priority              = "Spot"
}

resource "azurerm_windows_virtual_machine" "jump" {
  name                  = "jump"
  admin_password        = "New-Marmot-52"
  resource_group_name   = "shop"
  location              = "westeurope"
  size                  = "Standard_B2s"
  admin_username        = "ops"
  network_interface_ids = ["/subscriptions/00000000-0000-0000-0000-000000000000/resourceGroups/shop/providers/Microsoft.Network/networkInterfaces/vm"]
  os_disk {
    caching              = "ReadWrite"
    storage_account_type = "Premium_LRS"
  }
  source_image_id = "/subscriptions/00000000-0000-0000-0000-000000000000/resourceGroups/shop/providers/Microsoft.Compute/images/base"
}

resource "azurerm_linux_virtual_machine" "build" {
  name                  = "build"
  resource_group_name   = "shop"
  location              = "westeurope"
  size                  = "Standard_B2s"
  admin_username        = "ops"
  network_interface_ids = ["/subscriptions/00000000-0000-0000-0000-000000000000/resourceGroups/shop/providers/Microsoft.Network/networkInterfaces/vm"]
  os_disk {
    caching              = "ReadWrite"
    storage_account_type = "Premium_LRS"
  }
  source_image_id = "/subscriptions/00000000-0000-0000-0000-000000000000/resourceGroups/shop/providers/Microsoft.Compute/images/base"
  admin_ssh_key {
    username   = "ops"
    public_key = "ssh-ed25519 AAAAC3NzaC1lZDI1NTE5AAAAIC3AWqXkvAMiCxX5NFC4ka4pIq4l2gmljVOtcvcRgMhi"
  }
}

resource "azurerm_managed_disk" "data" {
  name                 = "data"
  resource_group_name  = "shop"
  location             = "westeurope"
  storage_account_type = "Premium_LRS"
  create_option        = "Empty"
  disk_size_gb         = 64
  zone                 = "2"
}

resource "azurerm_storage_account" "zonal" {
  name                     = "shopzonal"
  resource_group_name      = "shop"
  location                 = "westeurope"
  account_tier             = "Standard"
  account_replication_type = "ZRS"
}

resource "azurerm_storage_account" "flattened" {
  name                     = "shopflat"
  resource_group_name      = "shop"
  location                 = "westeurope"
  account_tier             = "Standard"
  account_replication_type = "LRS"
  is_hns_enabled           = false
}

resource "azurerm_public_ip" "upgraded" {
  name                = "gate"
  resource_group_name = "shop"
  location            = "westeurope"
  allocation_method   = "Static"
  sku                 = "Standard"
}

resource "azurerm_public_ip" "collides" {
  name                = "front"
  resource_group_name = "shop"
  location            = "westeurope"
  allocation_method   = "Static"
  zones               = ["1"]
  lifecycle {
    create_before_destroy = true
  }
}

resource "azurerm_key_vault" "relocated" {
  name                     = "shop-keys"
  resource_group_name      = "shop"
  location                 = "northeurope"
  purge_protection_enabled = true
  tenant_id                = "00000000-0000-0000-0000-000000000000"
  sku_name                 = "standard"
}

resource "azurerm_key_vault" "regrouped" {
  name                     = "shop-certs"
  resource_group_name      = "core"
  location                 = "westeurope"
  purge_protection_enabled = true
  tenant_id                = "00000000-0000-0000-0000-000000000000"
  sku_name                 = "standard"
}

resource "azurerm_key_vault" "purgeable" {
  name                = "shop-tests"
  resource_group_name = "shop"
  location            = "northeurope"
  tenant_id           = "00000000-0000-0000-0000-000000000000"
  sku_name            = "standard"
}

resource "azurerm_servicebus_namespace" "up" {
  name                         = "shop-orders"
  resource_group_name          = "shop"
  location                     = "westeurope"
  sku                          = "Premium"
  capacity                     = 1
  premium_messaging_partitions = 1
}

resource "azurerm_servicebus_namespace" "down" {
  name                         = "shop-events"
  resource_group_name          = "shop"
  location                     = "westeurope"
  sku                          = "Standard"
  capacity                     = 0
  premium_messaging_partitions = 0
  lifecycle {
    create_before_destroy = true
  }
}

resource "azurerm_user_assigned_identity" "app" {
  name                = "id-app"
  resource_group_name = "shop"
  location            = "westeurope"
}
