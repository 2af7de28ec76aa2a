variable "pools" {
  type = map(object({ size = number, label = string }))
}

module "pool" {
  source   = "./modules/pool"
  for_each = var.pools

  name  = each.key
  size  = each.value.size
  label = each.value.label
}
