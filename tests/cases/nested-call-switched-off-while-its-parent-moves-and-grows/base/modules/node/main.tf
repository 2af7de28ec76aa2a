variable "name" {
  type = string
}

resource "terraform_data" "host" {
  triggers_replace = var.name
}

moved {
  from = terraform_data.server
  to   = terraform_data.host
}
