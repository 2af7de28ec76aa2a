module "ids" {
  source  = "./modules/identity"
  service = "checkout"
}

output "client" {
  value = module.ids.client
}
