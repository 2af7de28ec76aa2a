variable "service" {}

resource "random_uuid" "client" {
  keepers = { service = var.service }
}

module "cookie" {
  source  = "./cookie"
  service = var.service
}

output "client" {
  value = random_uuid.client.result
}
