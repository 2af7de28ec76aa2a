locals {
  phrases = {
    dev  = "amber-otter-42"
    prod = "violet-heron-77"
  }
}

variable "login" {
  type      = object({ user = string, pw = string })
  sensitive = true
}

resource "local_sensitive_file" "phrase" {
  filename = "phrase.out"
  content  = local.phrases["dev"]
}

resource "local_sensitive_file" "login" {
  filename = "login.out"
  content  = var.login.pw
}
