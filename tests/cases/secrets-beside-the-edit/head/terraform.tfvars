login = {
  user = "deployer-9"
  pw   = "copper-finch-12" # was copper-finch-11
}
