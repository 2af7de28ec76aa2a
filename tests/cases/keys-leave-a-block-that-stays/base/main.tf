resource "random_pet" "old" {
  for_each = toset(["a", "b"])
  prefix   = each.key
}
