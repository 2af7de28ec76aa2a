locals {
  location = "europe-west3"
}

resource "google_cloud_tasks_queue" "mail" {
  name     = "mail"
  location = local.location

  rate_limits {
    max_dispatches_per_second = 5
  }
}
