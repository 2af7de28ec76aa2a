login = {
  user = "deployer-9"
  pw   = "copper-finch-11"
}
