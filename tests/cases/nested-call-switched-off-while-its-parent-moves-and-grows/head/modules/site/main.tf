variable "name" {
  type = string
}

module "primary" {
  source = "../node"
  name   = var.name
}

module "standby" {
  count  = 0
  source = "../node"
  name   = var.name
}
