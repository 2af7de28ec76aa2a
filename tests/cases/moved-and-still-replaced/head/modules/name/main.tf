variable "parts" {}

resource "random_pet" "this" {
  prefix = join("_", var.parts)
}
