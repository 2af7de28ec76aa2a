dedicated = true

jobs = {
  backup = {
    enabled = true
    hour    = 3
  }
  report = {
    hour    = 7
    enabled = false
  }
}
