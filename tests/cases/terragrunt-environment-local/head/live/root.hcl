locals {
  env = read_terragrunt_config(find_in_parent_folders("env.hcl"))
}

inputs = {
  environment = local.env.locals.name
  region      = local.env.locals.region
}
