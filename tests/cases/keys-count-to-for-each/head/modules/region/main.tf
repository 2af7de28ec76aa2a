variable "name" {}
variable "tenants" {}

module "signing" {
  source  = "../signing"
  tenants = [for tenant in var.tenants : "${var.name}-${tenant}"]
}
