module "token" {
  source = "./modules/token/v1"
  name   = "api-"
}
