module "queues" {
  source      = "../../modules/queues"
  environment = "staging"

  names = [
    "billing",
    "orders",
    "shipping",
  ]
}
