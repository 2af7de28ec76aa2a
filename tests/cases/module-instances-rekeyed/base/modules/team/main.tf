variable "slug" {}

resource "random_id" "namespace" {
  prefix      = "${var.slug}-"
  byte_length = 3
}
