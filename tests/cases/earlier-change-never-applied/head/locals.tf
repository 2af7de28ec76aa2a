locals {
  location = "europe-west3" # close to the mail relay
}
