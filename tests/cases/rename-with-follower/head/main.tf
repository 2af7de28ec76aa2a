resource "random_id" "suffix" {
  byte_length = 4
}

module "store" {
  source = "./modules/store"
  suffix = random_id.suffix.hex
}
