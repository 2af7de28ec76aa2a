locals {
  orders_index = [
    "customer",
    "placed_at",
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
