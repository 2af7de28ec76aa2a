disks = {
  journal = { zone = "1" }
  tables  = { zone = "1" }
}
