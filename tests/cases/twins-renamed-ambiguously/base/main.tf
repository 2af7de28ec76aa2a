resource "random_id" "primary" {
  byte_length = 32
}

resource "random_id" "secondary" {
  byte_length = 32
}
