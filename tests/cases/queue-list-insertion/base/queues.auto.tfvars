retention_days = 7

queues = [
  "Billing",
  "Orders",
  "Shipping",
]
