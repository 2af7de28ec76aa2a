resource "google_storage_bucket" "media" {
  name     = "acme-media"
  location = "EU"
}

resource "google_storage_bucket" "exports" {
  name     = "acme-exports"
  location = "EU"
}
