variable "suffix" {}

resource "random_pet" "bucket" {
  prefix = "store-${var.suffix}"
}
