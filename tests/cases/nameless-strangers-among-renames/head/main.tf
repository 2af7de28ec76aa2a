provider "aws" {
  region = "eu-west-1"
}

resource "aws_kms_key" "audit_logs" {
  description = "Audit logs"
}

resource "aws_eip" "nat" {
  domain = "vpc"
  tags   = { Role = "nat" }
}

resource "aws_ebs_volume" "scratch" {
  availability_zone = "eu-west-1a"
  size              = 200
  tags              = { App = "ci" }
}

resource "aws_cloudwatch_log_group" "b" {
  name = "/a"
  kms_key_id = aws_kms_key.audit_logs.arn
}

resource "aws_vpc" "this" {
  cidr_block = "10.0.0.0/16"
}

resource "aws_security_group" "web" {
  name   = "web"
  vpc_id = aws_vpc.this.id
}

resource "aws_subnet" "t" {
  vpc_id     = aws_vpc.this.id
  cidr_block = "10.0.1.0/24"
}

resource "aws_iam_role" "role" {
  name_prefix = "app"
  assume_role_policy = "{}"
}

resource "aws_sqs_queue" "queue" {
  
}
