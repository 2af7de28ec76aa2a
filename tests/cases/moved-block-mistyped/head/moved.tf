moved {
  from = random_uuid.tenant
  to   = random_uuid.customer_tennant
}
