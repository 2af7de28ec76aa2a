variable "v" {}

resource "terraform_data" "u" {
  input = var.v
}
