resource "random_uuid" "tenant" {
  keepers = { realm = "customers" }
}
