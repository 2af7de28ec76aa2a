resource "google_storage_bucket" "media" {
  name     = "acme-media"
  location = "EU"
}
