variable "environment" {}
variable "region" {}
variable "owner" {}
