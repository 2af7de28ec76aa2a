module "region" {
  source   = "./modules/region"
  for_each = var.regions

  name    = each.key
  tenants = each.value.tenants
}
