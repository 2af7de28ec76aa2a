variable "sites" {
  type = map(object({
    description = string
    subnets = map(object({
      cidr           = string
      region         = string
      private_access = optional(bool, false)
    }))
  }))
}
