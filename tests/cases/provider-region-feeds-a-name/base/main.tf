provider "aws" {
  region = "eu-west-1"
}

provider "aws" {
  alias  = "us"
  region = "us-east-1"
}

provider "aws" {
  alias  = "eu"
  region = "eu-west-1"
}

data "aws_region" "here" {}

resource "aws_sqs_queue" "q" {
  name = "jobs"
}

resource "aws_sns_topic" "t" {
  provider = aws.eu
  name     = "topic"
}

resource "aws_iam_role" "r" {
  name               = "app-${data.aws_region.here.region}"
  assume_role_policy = "{}"
}
