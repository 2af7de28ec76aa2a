terraform {
  required_version = ">= 1.5"
}

variable "environment" {}
variable "company" {}
variable "shard" {}
variable "contact" {}

resource "random_pet" "database" {
  prefix = join("-", [var.company, var.environment, var.shard])
}

resource "terraform_data" "contact" {
  input = var.contact
}
