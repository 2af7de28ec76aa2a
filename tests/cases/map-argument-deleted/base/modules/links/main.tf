variable "name" {
  type = string
}

variable "groups" {
  type    = map(string)
  default = {}
}

resource "random_pet" "link" {
  for_each = var.groups

  prefix = "${var.name}-${each.value}"
}
