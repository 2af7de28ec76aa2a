module "naming" {
  source   = "./vendor/naming"
  for_each = toset(["api", "web"])

  name = each.key
}
