resource "random_pet" "host" {}

resource "random_id" "bucket" {
  prefix      = "${random_pet.host.id}-"
  byte_length = 2
}
