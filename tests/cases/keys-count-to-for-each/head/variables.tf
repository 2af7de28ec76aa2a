variable "regions" {
  type = map(object({ tenants = list(string) }))
}
