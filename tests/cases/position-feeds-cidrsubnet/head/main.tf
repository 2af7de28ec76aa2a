variable "network" {
  default = "10.8.0.0/16"
}

variable "tiers" {
  default = [
    "public",
    "firewall",
    "private",
  ]
}

locals {
  ranges = zipmap(var.tiers, [for position in range(length(var.tiers)) : cidrsubnet(var.network, 8, position)])
}

resource "terraform_data" "subnet" {
  for_each = local.ranges

  triggers_replace = each.value
}
