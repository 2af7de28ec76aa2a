include "common" {
  path   = "${get_terragrunt_dir()}/../_common/naming.hcl"
  expose = true
}

terraform {
  source = "${include.common.locals.source}?ref=v1.0.0"
}

inputs = {
  name = include.common.locals.settings[basename(get_terragrunt_dir())].name
}
