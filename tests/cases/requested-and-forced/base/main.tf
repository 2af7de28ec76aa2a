locals {
  secrets = {
    mailer = "mailer-token"
    search = "search-token"
  }
}

resource "google_secret_manager_secret" "this" {
  for_each = local.secrets

  secret_id = each.value

  replication {
    auto {}
  }
}

resource "google_secret_manager_secret_version" "mailer" {
  secret      = google_secret_manager_secret.this["mailer"].id
  secret_data = "fakesecret7e41b9c2"
}
