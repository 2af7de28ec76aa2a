variable "signers" {
  type = list(object({ name = string, bytes = number }))
}

resource "random_id" "this" {
  count = length(var.signers)

  prefix      = "${var.signers[count.index].name}-"
  byte_length = var.signers[count.index].bytes
}
