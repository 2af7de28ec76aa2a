resource "terraform_data" "seed" {
  triggers_replace = "v2"

  lifecycle {
    ignore_changes = [triggers_replace]
  }
}

data "local_file" "schema" {
  filename = "${path.module}/schema.sql"
}

resource "terraform_data" "migration" {
  triggers_replace = data.local_file.schema.content
}
