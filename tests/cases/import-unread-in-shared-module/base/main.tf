module "search" {
  source  = "./modules/install"
  product = "search"
}
