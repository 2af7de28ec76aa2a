module "queues" {
  source      = "../../modules/queues"
  environment = "prod"

  names = [
    "orders",
    "shipping",
  ]
}
