variable "tenants" {
  type = list(string)
}

# Rotating one of these signs every user of that tenant out.
resource "random_id" "key" {
  for_each = toset(var.tenants)

  byte_length = 16
  keepers     = { tenant = each.key }
}
