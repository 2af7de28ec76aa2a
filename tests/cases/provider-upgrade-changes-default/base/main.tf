module "legacy" {
  source = "./modules/balancer"
  name   = "lb-legacy"
  tags   = { owner = "hosting" }
}
