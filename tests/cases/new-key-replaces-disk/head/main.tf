module "ledger" {
  source = "./modules/volume"
  name   = "ledger"
  key    = google_kms_crypto_key.ledger.id
}

module "scratch" {
  source = "./modules/volume"
  name   = "scratch"
}
