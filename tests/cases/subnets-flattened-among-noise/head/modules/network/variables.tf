variable "subnets" {}
