provider "aws" {
  region = "eu-west-1"
}

resource "aws_kms_key" "billing" {
  description = "Billing exports"
}

resource "aws_eip" "bastion" {
  domain = "vpc"
  tags   = { Role = "bastion" }
}

resource "aws_cloudwatch_log_group" "a" {
  name = "/a"
}

resource "aws_ebs_volume" "postgres" {
  availability_zone = "eu-west-1a"
  size              = 100
  tags              = { App = "postgres" }
}

resource "aws_vpc" "main" {
  cidr_block = "10.0.0.0/16"
}

resource "aws_security_group" "sg" {
  name   = "web"
  description = "Web servers"
  vpc_id = aws_vpc.main.id
}

resource "aws_subnet" "s" {
  vpc_id     = aws_vpc.main.id
  cidr_block = "10.0.1.0/24"
}

resource "aws_iam_role" "r" {
  name = "app"
  assume_role_policy = "{}"
}

resource "aws_sqs_queue" "q" {
  name = "jobs"
}
