variable "name" {}
variable "owner" {
  default = "nobody"
}

locals {
  label = lower(var.name)
}

resource "random_id" "this" {
  prefix      = "${local.label}-"
  byte_length = 4
}

resource "terraform_data" "owner" {
  input = var.owner
}
