variable "tenants" {
  type = list(string)
}

# Rotating one of these signs every user of that tenant out.
resource "random_id" "key" {
  count = length(var.tenants)

  byte_length = 16
  keepers     = { tenant = var.tenants[count.index] }
}
