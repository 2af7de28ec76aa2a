variable "caches" {
  type = map(object({ version = string, gb = number }))
}

resource "google_redis_instance" "this" {
  for_each = var.caches

  name           = each.key
  memory_size_gb = each.value.gb
  redis_version  = "REDIS_${replace(each.value.version, ".", "_")}"
}
