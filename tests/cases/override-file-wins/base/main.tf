resource "random_integer" "priority" {
  min = 100
  max = 200
}
