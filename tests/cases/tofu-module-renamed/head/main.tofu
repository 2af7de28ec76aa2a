module "checkout_identity" {
  source  = "./modules/identity"
  service = "checkout"
}

output "client" {
  value = module.checkout_identity.client
}
