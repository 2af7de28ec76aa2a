locals {
  scopes = [
    "https://www.googleapis.com/auth/logging.write",
    "https://www.googleapis.com/auth/monitoring",
  ]
}

resource "google_container_node_pool" "batch" {
  name       = "batch"
  cluster    = "main"
  location   = "europe-west1"
  node_count = 2

  node_config {
    machine_type = "e2-standard-8"
    oauth_scopes = local.scopes
  }
}

resource "google_pubsub_topic" "jobs" {
  name   = "jobs"
  labels = { team = "batch" }
}
