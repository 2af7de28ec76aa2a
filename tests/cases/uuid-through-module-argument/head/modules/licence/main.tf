variable "settings" {}

resource "random_id" "seat" {
  byte_length = 8
  prefix      = "${var.settings.deploy_id}-"

  lifecycle {
    create_before_destroy = true # seats must never lapse
  }
}

resource "terraform_data" "owner" {
  input = var.settings.owner
}
