# One for each entry, across all sites.
resource "google_compute_subnetwork" "this" {
  for_each = var.subnets

  name                     = each.key
  network                  = "projects/lab-project/global/networks/core"
  ip_cidr_range            = each.value.cidr
  private_ip_google_access = each.value.private_access

  region = try(
    each.value.region,
    "europe-west1",
  )
}
