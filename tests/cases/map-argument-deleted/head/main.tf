module "links" {
  source = "./modules/links"

  name = "hub"
}
