locals {
  name   = "prod"
  region = "eu-west"
}
