resource "random_pet" "old" {
  for_each = toset([])
  prefix   = each.key
}

resource "random_pet" "new" {
  for_each = toset(["a", "b"])
  prefix   = each.key
}
