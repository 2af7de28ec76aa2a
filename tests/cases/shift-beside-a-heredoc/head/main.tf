variable "names" {
  default = ["a", "c"]
}

resource "local_file" "script" {
  count           = length(var.names)
  filename        = "${var.names[count.index]}.sh"
  file_permission = "0755"
  content         = <<-EOT
    export A=1
    FOO=bar
  EOT
}
