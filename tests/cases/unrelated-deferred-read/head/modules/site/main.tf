data "local_file" "banner" {
  filename = "${path.module}/banner.txt"
}

resource "terraform_data" "banner" {
  input = [data.local_file.banner.content, var.site.theme]
}

resource "random_pet" "host" {
  prefix = var.site.name
  length = var.site.words
}
