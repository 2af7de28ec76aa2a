variable "channel" {
  description = "Release channel"
  type        = string
  default     = "stable"
}

resource "random_pet" "fleet" {
  prefix = var.channel
}
