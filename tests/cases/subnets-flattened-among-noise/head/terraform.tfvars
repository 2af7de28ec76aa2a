sites = {
  eu = {
    description = "Europe and the UK"
    subnets = {
      apps = {
        cidr   = "10.1.0.0/24"
        region = "europe-west1"
      }
      data = {
        cidr           = "10.1.1.0/24"
        private_access = true
        region         = "europe-west2"
      }
    }
  }
  us = {
    description = "America"
    subnets = {
      data = {
        cidr           = "10.2.1.0/24"
        private_access = true
        region         = "us-east1"
      }
    }
  }
}
