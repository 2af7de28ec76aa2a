variable "names" {
  default = ["a", "b", "c", "d"]
}

resource "random_pet" "p" {
  count  = length(var.names)
  prefix = var.names[count.index]

  provisioner "local-exec" {
    when    = destroy
    command = "echo ${count.index}"
  }
}

