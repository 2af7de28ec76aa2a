variable "name" {}

variable "key" {
  default = null
}

resource "google_compute_region_disk" "this" {
  name          = var.name
  size          = 200
  replica_zones = ["europe-west1-b", "europe-west1-c"]

  dynamic "disk_encryption_key" {
    for_each = var.name == "ledger" ? [1] : []

    content {
      kms_key_name = coalesce(var.key, "projects/lab-project/locations/europe-west1/keyRings/legacy/cryptoKeys/shared")
    }
  }
}
