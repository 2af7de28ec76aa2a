resource "terraform_data" "main" {
  triggers_replace = "fifo"
}

moved {
  from = terraform_data.legacy
  to   = terraform_data.queue
}

moved {
  from = terraform_data.queue
  to   = terraform_data.main
}
