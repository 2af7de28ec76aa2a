locals {
  orders_index = [
    "placed_at",
    "customer",
  ]
}

resource "google_firestore_index" "orders" {
  collection = "orders"

  dynamic "fields" {
    for_each = local.orders_index

    content {
      field_path = fields.value
      order      = "ASCENDING"
    }
  }
}
