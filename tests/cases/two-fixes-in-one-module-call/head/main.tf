module "m" {
  source = "./m"
}

locals {
  zones = ["a", "b"]
}

resource "random_pet" "z" {
  for_each = toset(local.zones)
  prefix   = "${each.key}.example.com"
}
