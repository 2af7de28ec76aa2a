resource "google_storage_bucket" "lake" {
  name     = "acme-lake"
  location = "EU"
}

resource "google_storage_bucket" "shop_exports" {
  name     = "acme-exports"
  location = "EU"
}
