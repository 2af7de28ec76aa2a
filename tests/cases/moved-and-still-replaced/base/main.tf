resource "random_pet" "cache" {
  prefix = "shop-cache"
}
