locals {
  hosts = { for row in csvdecode(file("${path.module}/hosts.csv")) : row.name => row }
  apps  = { for name in fileset("${path.module}/apps", "*.json") : trimsuffix(name, ".json") => jsondecode(file("${path.module}/apps/${name}")) }
}

resource "random_pet" "host" {
  for_each = local.hosts

  prefix = "${each.key}-${each.value.rack}"
}

resource "random_id" "app" {
  for_each = local.apps

  byte_length = each.value.key_bytes
}
