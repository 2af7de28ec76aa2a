module "links" {
  source = "./modules/links"

  name = "hub"
  groups = {
    web = "public"
    app = "private"
    db  = "data"
  }
}
