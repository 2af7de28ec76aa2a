variable "name" {}

resource "random_pet" "schema" {
  prefix = var.name
}

resource "random_id" "salt" {
  byte_length = 8
}
