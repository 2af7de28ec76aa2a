pools = {
  batch = {
    label = "Batch"
    size  = 4
  }
  web = {
    label = "Web"
    size  = 3
  }
}
