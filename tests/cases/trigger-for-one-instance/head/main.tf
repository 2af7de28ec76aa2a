variable "tenants" {
  type = map(object({ rotation = number, contact = string }))
}

module "tokens" {
  source    = "./modules/tokens"
  rotations = { for name, tenant in var.tenants : name => tenant.rotation }
}
