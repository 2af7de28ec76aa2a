locals {
  curve = "P256"
}

resource "random_pet" "signer" {
  prefix = "signer-${lower(local.curve)}"
}
