locals {
  product = "ledger"
}

module "naming" {
  source = "git::https://git.example.com/naming.git?ref=v2.0.0"

  name  = local.product
  owner = "finance"
}
