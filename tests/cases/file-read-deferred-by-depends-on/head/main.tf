resource "terraform_data" "release" {
  input = "2031.05"
}

resource "terraform_data" "audit" {
  input = "quarterly"
}

module "licence" {
  source = "./modules/licence"
  path   = "${path.root}/licence.txt"

  depends_on = [
    terraform_data.audit, # must be on record first
    terraform_data.release,
  ]
}
