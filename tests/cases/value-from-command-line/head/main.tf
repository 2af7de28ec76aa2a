variable "channel" {
  description = "The release channel; the workflow sets it."
  type        = string
  default     = "stable"
}

resource "random_pet" "fleet" {
  prefix = var.channel
}
