resource "random_pet" "cluster" {
  prefix = format("%s-%s", var.environment, var.region)
}

resource "terraform_data" "owner" {
  input = var.owner
}
