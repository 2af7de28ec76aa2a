variable "dedicated" {}

variable "words" {
  default = 2
}

variable "jobs" {}

resource "random_pet" "plan" {
  prefix = var.dedicated ? "dedicated" : "shared"
}

resource "random_pet" "host" {
  length = var.words
}

resource "random_string" "code" {
  length  = 8
  special = false
}

resource "random_uuid" "job" {
  for_each = { for name, job in var.jobs : name => job if job.enabled }
}
