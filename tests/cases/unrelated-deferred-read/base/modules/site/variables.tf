variable "site" {
  description = "The site to name."
  type = object({
    name  = string
    words = optional(number, 2)
    theme = optional(string, "light")
  })
}
