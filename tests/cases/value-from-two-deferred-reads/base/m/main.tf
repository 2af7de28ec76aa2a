data "local_file" "f" {
  filename = "a.txt"
}

resource "terraform_data" "x" {
  triggers_replace = data.local_file.f.content
}

