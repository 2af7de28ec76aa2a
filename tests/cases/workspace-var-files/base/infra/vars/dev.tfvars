environment = "dev"
shard       = "b"
