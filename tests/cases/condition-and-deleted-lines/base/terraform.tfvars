dedicated = false
words     = 3

jobs = {
  backup = {
    enabled = true
    hour    = 2
  }
  report = {
    hour    = 6
    enabled = true
  }
}
