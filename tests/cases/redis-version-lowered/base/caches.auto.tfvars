caches = {
  rates = {
    gb      = 1
    version = "5.0"
  }
  sessions = {
    gb      = 4
    version = "7.2"
  }
}
