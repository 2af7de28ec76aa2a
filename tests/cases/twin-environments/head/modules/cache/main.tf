variable "name" {}

resource "random_pet" "cache" {
  prefix = var.name
}
