module "jobs" {
  source = "./queue"
}
