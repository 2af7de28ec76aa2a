locals {
  name   = "staging"
  region = "eu-west"
}
