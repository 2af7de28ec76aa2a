environment = "staging"
shard       = "c"
