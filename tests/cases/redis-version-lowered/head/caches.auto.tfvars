caches = {
  rates = {
    gb      = 1
    version = "7.2"
  }
  sessions = {
    gb      = 8
    version = "7.0"
  }
}
