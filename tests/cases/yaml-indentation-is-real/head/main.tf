resource "local_file" "alerts" {
  filename = "rendered/alerts.yaml"
  content  = <<-YAML
    route:
      receiver: pager
      match:
        severity: critical
        team: payments
  YAML
}
