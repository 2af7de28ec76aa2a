customers = [
  { name = "acme" },
  { name = "globex" },
  { name = "initech" },
]
