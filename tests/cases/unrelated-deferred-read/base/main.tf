resource "terraform_data" "release" {
  input = "2031.04"
}

module "site" {
  source = "./modules/site"
  site   = { name = "docs" }

  depends_on = [terraform_data.release]
}
