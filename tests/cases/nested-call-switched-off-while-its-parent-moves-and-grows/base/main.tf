module "site" {
  source   = "./modules/site"
  for_each = toset(["oak"])

  name = each.key
}
