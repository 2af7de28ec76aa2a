variable "name" {}

resource "random_pet" "p" {
  prefix = var.name
}

resource "random_id" "i" {
  byte_length = 2
  keepers     = { p = random_pet.p.id }
}
