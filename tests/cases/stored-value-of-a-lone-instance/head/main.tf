variable "enabled" {
  default = true
}

variable "names" {
  default = ["web"]
}

resource "random_pet" "optional" {
  count = var.enabled ? 1 : 0

  prefix = upper(substr(var.names[0], 0, 2))
}

resource "random_pet" "listed" {
  count = length(var.names)

  prefix = upper(substr(var.names[count.index], 0, 1))
}

output "count" {
  value = length(var.names)
}
