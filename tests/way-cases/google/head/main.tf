module "fleet" {
  source = "git::https://git.example.com/fleet.git?ref=v1"
  spot   = true
}

resource "google_container_node_pool" "apps" {
  name       = "apps"
  cluster    = "main"
  location   = "europe-west1"
  node_count = 1
  node_config {
    spot = true
  }
}

resource "google_compute_disk" "faster" {
  name = "data"
  zone = "europe-west1-b"
  size = 100
  type = "pd-ssd"
}

resource "google_compute_disk" "smaller" {
  name = "logs"
  zone = "europe-west1-b"
  size = 50
  type = "pd-ssd"
}

resource "google_compute_instance_template" "collides" {
  name         = "web"
  machine_type = "e2-medium"
  disk {
    source_image = "debian-cloud/debian-12"
  }
  network_interface {
    network = "default"
  }
  lifecycle {
    create_before_destroy = true
  }
}

resource "google_compute_instance_template" "generated" {
  name_prefix  = "api-"
  machine_type = "e2-medium"
  disk {
    source_image = "debian-cloud/debian-12"
  }
  network_interface {
    network = "default"
  }
}

resource "google_compute_ssl_certificate" "fixed" {
  name        = "shop"
  certificate = "second certificate"
  private_key = "not a key"
}

resource "google_compute_ssl_certificate" "renamed" {
  name        = "shop-2026"
  certificate = "second certificate"
  private_key = "not a key"
}

resource "google_compute_subnetwork" "narrowed" {
  name          = "apps"
  network       = "main"
  region        = "europe-west1"
  ip_cidr_range = "10.8.0.0/20"
}

resource "google_kms_crypto_key" "hardened" {
  name     = "orders"
  key_ring = "projects/lab-project/locations/europe-west1/keyRings/main"
  version_template {
    algorithm        = "GOOGLE_SYMMETRIC_ENCRYPTION"
    protection_level = "HSM"
  }
}

resource "google_kms_key_ring" "tainted" {
  name     = "main"
  location = "europe-west1"
}

resource "google_sql_database_instance" "orders" {
  name                = "orders"
  database_version    = "POSTGRES_16"
  region              = "europe-west4"
  deletion_protection = false
  settings {
    tier = "db-custom-2-7680"
  }
}

resource "google_pubsub_subscription" "orders" {
  name   = "orders"
  topic  = "projects/lab-project/topics/orders"
  filter = "attributes:paid"
}

resource "google_pubsub_topic" "orders" {
  name = "orders-v2"
}
