customers = [
  { name = "acme" },
  { name = "initech" },
]
