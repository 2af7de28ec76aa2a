module "edge" {
  source = "./modules/edge"
}

output "zones" {
  value = ["a", "b"]
}
