resource "random_pet" "pool" {
  for_each = toset(["a", "b"])

  prefix = "edge-${each.key}"

  lifecycle {
    create_before_destroy = true
  }
}
