locals {
  name   = "staging"
  region = "eu-north"
}
