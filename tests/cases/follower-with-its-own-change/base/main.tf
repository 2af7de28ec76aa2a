locals {
  region = "eu"
}

resource "random_pet" "network" {
  prefix = local.region
}

resource "random_id" "subnet" {
  prefix      = "${random_pet.network.id}-"
  byte_length = 2
}

resource "random_string" "host" {
  length  = 6
  keepers = { subnet = random_id.subnet.hex }
}

resource "random_id" "alias" {
  byte_length = 3
  keepers     = { subnet = random_id.subnet.hex }
}

resource "random_uuid" "lease" {
  lifecycle {
    replace_triggered_by = [random_pet.network]
  }
}
