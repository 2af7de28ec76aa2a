resource "terraform_data" "flags" {
  triggers_replace = jsonencode({ replicas = 1 })
}

resource "random_pet" "title" {
  separator = ""
}

resource "local_file" "settings" {
  filename = "settings.out"
  content  = "a = 1"
}

resource "terraform_data" "stamp" {
  triggers_replace = timestamp()

  lifecycle {
    ignore_changes = [triggers_replace]
  }
}

resource "terraform_data" "release" {
  triggers_replace = "${terraform_data.stamp.triggers_replace}-v1"
}
