variable "name" {}

resource "random_id" "this" {
  prefix      = var.name
  byte_length = 16
}
