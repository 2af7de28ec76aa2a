variable "name" {}

variable "rerun_on" {
  type    = list(string)
  default = []
}

resource "terraform_data" "job" {
  input            = var.name
  triggers_replace = var.rerun_on
}
