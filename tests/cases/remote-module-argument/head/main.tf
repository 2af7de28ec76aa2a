locals {
  product = "accounts"
}

module "naming" {
  source = "git::https://git.example.com/naming.git?ref=v1.4.0"

  name  = local.product
  owner = "treasury"
}
