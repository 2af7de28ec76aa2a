variable "agent" {}

resource "google_compute_instance_template" "this" {
  name_prefix  = "runner-"
  machine_type = "e2-standard-4"

  metadata_startup_script = templatefile("${path.module}/startup.sh.tftpl", { agent = var.agent })

  disk {
    source_image = "projects/debian-cloud/global/images/debian-12-bookworm-v20240110"
  }

  network_interface {
    network = "default"
  }

  lifecycle {
    create_before_destroy = true
  }
}
