environment = "prod"
shard       = "c"
