# One name for the nightly job.
module "naming" {
  source = "git::https://git.example.com/naming.git?ref=v1.0.0"

  name = "job-${substr(uuid(), 0, 8)}"
}
