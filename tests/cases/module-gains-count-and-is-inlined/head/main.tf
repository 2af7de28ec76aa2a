variable "audited" {
  default = true
}

module "audit" {
  source = "./modules/name"
  count  = var.audited ? 1 : 0
  name   = "audit"
}

resource "random_pet" "colour" {
  for_each = toset(["blue", "green"])

  prefix = each.key
}
