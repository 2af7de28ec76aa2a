resource "random_pet" "run" { prefix = uuid() }

resource "local_file" "htpasswd" {
  filename = "rendered/htpasswd-${formatdate("YYYYMMDDhhmmss", timestamp())}"
  content  = "viewer:${bcrypt("public-demo")}"

  lifecycle {
    ignore_changes = [
      file_permission, # set by the image
    ]
  }
}
