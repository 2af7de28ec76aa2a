resource "random_integer" "priority" {
  max = 500
}
