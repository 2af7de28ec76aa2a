variable "environment" {
  type = string
}

resource "random_string" "this" {
  length  = 6
  special = false
  keepers = { environment = var.environment }
}
