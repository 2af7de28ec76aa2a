company = "acme"
contact = "sre@example.com"
shard   = "z"
