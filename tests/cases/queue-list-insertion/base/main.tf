variable "queues" {
  type = list(string)
}

variable "retention_days" {
  type = number
}

locals {
  queue_names = [for queue in var.queues : lower(queue)]
}

resource "random_pet" "queue" {
  count = length(local.queue_names)

  prefix = local.queue_names[count.index]
}

resource "terraform_data" "settings" {
  input = var.retention_days
}

output "queue_names" {
  value = random_pet.queue[*].id
}
