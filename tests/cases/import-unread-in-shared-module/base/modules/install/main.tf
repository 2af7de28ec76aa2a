variable "product" {}

resource "random_id" "install" {
  byte_length = 4
  prefix      = "${var.product}-"
}

resource "time_static" "installed" {
  triggers = { product = var.product }
}
