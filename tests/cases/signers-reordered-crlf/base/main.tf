locals {
  signers = [
    { name = "web", bytes = 32 },
    { name = "api", bytes = 16 },
    { name = "jobs", bytes = 24 },
    { name = "zone", bytes = 16 },
  ]
}

module "signers" {
  source  = "./modules/signers"
  signers = local.signers
}
