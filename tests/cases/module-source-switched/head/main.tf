module "token" {
  source = "./modules/token/v2"
  name   = "api-"
}
