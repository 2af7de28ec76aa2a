company = "acme"
contact = "ops@example.com"
shard   = "a"
