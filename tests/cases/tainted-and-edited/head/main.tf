locals {
  curve = "P384"
}

resource "random_pet" "signer" {
  prefix = "signer-${lower(local.curve)}"
}
