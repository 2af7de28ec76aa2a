module "zone" {
  source   = "./modules/zone"
  for_each = { shop = "shop.example.com", docs = "docs.example.com." }

  name   = each.key
  domain = each.value
}
