variable "customers" {}

module "customer" {
  source = "./modules/customer"
  count  = length(var.customers)

  name = var.customers[count.index].name
}
