module "queues" {
  source      = "../../modules/queues"
  environment = "prod"

  names = [
    "billing",
    "orders",
    "shipping",
  ]
}
