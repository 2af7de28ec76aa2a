variable "name" {}

resource "random_pet" "this" {
  prefix = var.name
}
