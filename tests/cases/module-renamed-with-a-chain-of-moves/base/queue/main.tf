resource "terraform_data" "queue" {
  triggers_replace = "fifo"
}

moved {
  from = terraform_data.legacy
  to   = terraform_data.queue
}
