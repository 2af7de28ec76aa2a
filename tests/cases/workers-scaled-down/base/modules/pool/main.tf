variable "name" {}
variable "size" {}
variable "label" {}

resource "random_pet" "worker" {
  count = var.size

  prefix = "${var.name}-${count.index}"
}

resource "terraform_data" "label" {
  input = var.label
}
