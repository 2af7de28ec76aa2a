resource "random_integer" "priority" {
  max = 900
}
