variable "environment" {
  type = string
}

resource "random_string" "suffix" {
  length  = 6
  special = false
  keepers = { environment = var.environment }
}
