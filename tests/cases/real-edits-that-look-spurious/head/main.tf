resource "terraform_data" "flags" {
  triggers_replace = jsonencode({ replicas = true })
}

resource "random_pet" "title" {
  separator = " "
}

resource "local_file" "settings" {
  filename = "settings.out"
  content  = base64encode("a = 1")
}

resource "terraform_data" "stamp" {
  triggers_replace = timestamp()

  lifecycle {
    ignore_changes = [triggers_replace]
  }
}

resource "terraform_data" "release" {
  triggers_replace = "${terraform_data.stamp.triggers_replace}-v2"
}
