resource "google_storage_bucket" "lake" {
  name     = "acme-lake"
  location = "EU"
}
