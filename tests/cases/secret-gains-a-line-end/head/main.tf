variable "webhook" {
  type      = string
  sensitive = true
}

resource "local_sensitive_file" "webhook" {
  filename = "rendered/webhook"
  content  = "${var.webhook}\n"
}
