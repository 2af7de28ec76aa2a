regions = {
  eu = { tenants = ["zephyr", "acme"] }
  us = { tenants = ["globex"] }
}
