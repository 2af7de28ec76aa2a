# Kept for readers who still run Terraform. OpenTofu reads main.tofu instead.
module "ids" {
  source  = "./modules/identity"
  service = "legacy"
}
