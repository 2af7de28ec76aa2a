environment = "dev"
shard       = "c"
