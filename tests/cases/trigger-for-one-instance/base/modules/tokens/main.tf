variable "rotations" {}

resource "terraform_data" "rotation" {
  for_each = var.rotations

  input = each.value
}

resource "random_uuid" "token" {
  for_each = var.rotations

  lifecycle {
    replace_triggered_by = [terraform_data.rotation[each.key]]
  }
}
