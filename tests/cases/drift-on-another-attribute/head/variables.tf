variable "update_domains" {
  type    = number
  default = 10
}
