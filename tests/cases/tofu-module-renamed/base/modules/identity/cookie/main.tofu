variable "service" {}

resource "random_id" "name" {
  prefix      = "${var.service}_"
  byte_length = 4
}
