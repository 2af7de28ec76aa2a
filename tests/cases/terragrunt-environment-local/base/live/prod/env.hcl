locals {
  name   = "prod"
  region = "eu-north"
}
