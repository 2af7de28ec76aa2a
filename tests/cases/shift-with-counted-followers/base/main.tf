variable "enabled" {
  default = true
}

locals {
  users = [
    "bea",
    "chidi",
  ]
}

resource "random_pet" "login" {
  count = var.enabled ? length(local.users) : 0

  prefix = element(local.users, count.index)
}

resource "random_id" "token" {
  count = length(random_pet.login)

  byte_length = 8
  keepers     = { login = element(random_pet.login[*].id, count.index) }
}

output "first_token" {
  value = random_id.token[0].hex
}
