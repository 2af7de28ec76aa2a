variable "path" {}

data "local_file" "licence" {
  filename = var.path
}

locals {
  fingerprint = substr(data.local_file.licence.content_sha1, 0, 8)
}

resource "random_id" "activation" {
  prefix      = "${local.fingerprint}-"
  byte_length = 8
}
