retention_days = 14

queues = [
  "Billing",
  "Invoices",
  "Orders",
  "Shipping",
]
