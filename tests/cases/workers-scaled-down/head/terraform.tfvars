pools = {
  batch = {
    label = "Nightly batch"
    size  = 2
  }
  web = {
    label = "Web"
    size  = 3
  }
}
