output "subnets" {
  value = google_compute_subnetwork.this
}
