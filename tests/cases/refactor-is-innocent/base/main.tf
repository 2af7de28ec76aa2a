locals {
  team = "search"
}

resource "random_pet" "index" {
  prefix = "${local.team}-index-v2"
}
