module "a" {
  source = "./m"
  name   = "one"
}

module "c" {
  source   = "./m"
  for_each = toset(["x", "y"])
  name     = each.key
}

module "e" {
  source = "./m"
  name   = "stay"
}

resource "random_pet" "flat" {
  count  = 2
  prefix = "f${count.index}"
}
