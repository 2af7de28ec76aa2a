resource "random_uuid" "customer_tenant" {
  keepers = { realm = "customers" }
}
