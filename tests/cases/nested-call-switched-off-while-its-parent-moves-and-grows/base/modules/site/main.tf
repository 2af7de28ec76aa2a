variable "name" {
  type = string
}

module "primary" {
  source = "../node"
  name   = var.name
}

module "standby" {
  source = "../node"
  name   = var.name
}
