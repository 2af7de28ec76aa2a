locals {
  upstreams = ["10.0.0.4", "10.0.0.5"]
}

resource "local_file" "proxy" {
  filename = "rendered/proxy.conf"
  content  = templatefile("${path.module}/templates/proxy.conf.tftpl", { upstreams = join(" ", local.upstreams), port = 8443 })
}
