locals {
  policy_path = "${path.module}/policy.json"
}

resource "terraform_data" "policy" {
  input = {
    path     = local.policy_path
    reviewer = "ana"
  }
}

data "local_file" "policy" {
  filename = terraform_data.policy.input.path
}

resource "random_id" "revision" {
  byte_length = 4
  keepers     = { policy = data.local_file.policy.content_sha256 }
}
