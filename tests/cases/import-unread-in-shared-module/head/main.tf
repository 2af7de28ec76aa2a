module "search" {
  source  = "./modules/install"
  product = "search"
}

module "billing" {
  source  = "./modules/install"
  product = "billing"
}

import {
  to = module.billing.time_static.installed
  id = "2021-03-04T09:30:00Z"
}
