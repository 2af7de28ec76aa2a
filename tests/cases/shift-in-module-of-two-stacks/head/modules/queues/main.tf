variable "environment" {}
variable "names" {}

resource "random_pet" "queue" {
  count = length(var.names)

  prefix = "${var.environment}-${var.names[count.index]}"
}
