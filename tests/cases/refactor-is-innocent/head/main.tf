variable "index" {
  default = { team = "search", generation = 2 }
}

resource "random_pet" "index" {
  prefix = format("%s-index-v%d", var.index.team, var.index.generation)
}
