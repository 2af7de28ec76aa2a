resource "random_id" "blue" {
  byte_length = 32
}

resource "random_id" "green" {
  byte_length = 32
}
