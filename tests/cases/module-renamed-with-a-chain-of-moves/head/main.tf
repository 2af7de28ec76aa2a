module "work" {
  source = "./queue"
}
