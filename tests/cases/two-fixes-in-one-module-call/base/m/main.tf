variable "a" {
  default = "a.example.com"
}

variable "b" {
  default = "b.example.com"
}

resource "random_pet" "a" {
  prefix = var.a
}

resource "random_pet" "b" {
  prefix = var.b
}
