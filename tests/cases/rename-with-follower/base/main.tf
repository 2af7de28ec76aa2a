resource "random_id" "this" {
  byte_length = 4
}

module "store" {
  source = "./modules/store"
  suffix = random_id.this.hex
}
