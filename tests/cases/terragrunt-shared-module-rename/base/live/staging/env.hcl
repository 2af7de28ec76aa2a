locals {
  name = "staging"
}
