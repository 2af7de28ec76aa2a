caches = {
  rates = {
    gb      = 1
    version = "7.0"
  }
  sessions = {
    gb      = 8
    version = "6.X"
  }
}
