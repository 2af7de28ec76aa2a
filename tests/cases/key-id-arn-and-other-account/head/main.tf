locals {
  notebooks = {
    research = {
      key = "1b2c3d4e-0000-4000-8000-00000000aaaa"
    }
    audit = {
      key = "arn:aws:kms:eu-west-1:444455556666:key/5f6a7b8c-0000-4000-8000-00000000bbbb"
    }
  }
}

resource "aws_sagemaker_notebook_instance" "this" {
  for_each = local.notebooks

  name          = each.key
  instance_type = "ml.t3.medium"
  role_arn      = "arn:aws:iam::111122223333:role/notebook"
  kms_key_id    = each.value.key
}
