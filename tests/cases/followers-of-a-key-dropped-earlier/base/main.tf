resource "terraform_data" "queue" {
  for_each = { dev = "small", uat = "medium" }

  triggers_replace = each.value
}

resource "terraform_data" "listed" {
  triggers_replace = join(",", [for queue in terraform_data.queue : queue.id])
}

resource "terraform_data" "hashed" {
  triggers_replace = md5(join(",", [for queue in terraform_data.queue : queue.id]))
}
