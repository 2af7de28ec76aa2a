variable "subnets" {}
output "subnets" { value = google_compute_subnetwork.this }
resource "google_compute_subnetwork" "this" {
    for_each=var.subnets
    name=each.key
    region=try(each.value.region,"europe-west1")
    network="projects/lab-project/global/networks/core"
    ip_cidr_range=each.value.cidr
    private_ip_google_access=each.value.private_access
}
