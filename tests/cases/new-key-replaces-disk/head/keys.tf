resource "google_kms_crypto_key" "ledger" {
  name     = "ledger"
  key_ring = "projects/lab-project/locations/europe-west1/keyRings/main"
}
