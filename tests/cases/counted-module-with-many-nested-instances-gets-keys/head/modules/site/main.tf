variable "name" {
  type = string
}

module "node" {
  source   = "../node"
  for_each = toset(["a", "b", "c", "d", "e", "f", "g"])

  name = each.key
}
