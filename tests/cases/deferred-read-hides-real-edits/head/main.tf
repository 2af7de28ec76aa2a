resource "terraform_data" "up" {
  input = "2"
}

data "local_file" "f" {
  filename   = "b.txt"
  depends_on = [terraform_data.up]
}

data "local_file" "g" {
  filename   = "a.txt"
  depends_on = [terraform_data.up]
}

data "local_file" "h" {
  filename   = "c.txt"
  depends_on = [terraform_data.up]
}

resource "terraform_data" "arg" {
  triggers_replace = data.local_file.f.content
}

resource "terraform_data" "suffix" {
  triggers_replace = "${data.local_file.g.content}-v2"
}

resource "terraform_data" "file" {
  triggers_replace = data.local_file.h.content
}

