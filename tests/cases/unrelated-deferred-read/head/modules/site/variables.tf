variable "site" {
  description = "The site to name."
  type = object({
    name  = string
    words = optional(number, 3)
    theme = optional(string, "dark")
  })
}
