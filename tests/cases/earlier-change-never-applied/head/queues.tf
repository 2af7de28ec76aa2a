resource "google_cloud_tasks_queue" "mail" {
  location = local.location
  name     = "mail"

  rate_limits {
    max_dispatches_per_second = 20
  }
}
