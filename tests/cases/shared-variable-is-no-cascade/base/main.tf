variable "location" {
  default = "europe-west1"
}

resource "google_bigquery_dataset" "builds" {
  dataset_id = "builds"
  location   = var.location
}

resource "google_artifact_registry_repository" "images" {
  repository_id = "images"
  format        = "DOCKER"
  location      = var.location
  description   = "Build records are in ${google_bigquery_dataset.builds.dataset_id}"
}
