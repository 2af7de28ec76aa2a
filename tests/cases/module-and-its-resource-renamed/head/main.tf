module "b" {
  source = "./m"
  name   = "one"
}

module "d" {
  source   = "./m"
  for_each = toset(["x", "y"])
  name     = each.key
}

module "e" {
  source = "./m"
  name   = "stay"
}

module "wrap" {
  source = "./w"
  count  = 2
  name   = "f${count.index}"
}
