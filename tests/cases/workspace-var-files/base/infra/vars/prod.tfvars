environment = "prod"
shard       = "b"
