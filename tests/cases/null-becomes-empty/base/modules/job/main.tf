variable "name" {}

variable "rerun_on" {
  type    = list(string)
  default = null
}

resource "terraform_data" "job" {
  input            = var.name
  triggers_replace = var.rerun_on
}
