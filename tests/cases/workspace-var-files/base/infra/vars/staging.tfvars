environment = "staging"
shard       = "b"
