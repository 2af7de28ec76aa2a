variable "policies" { default = ["arn:aws:iam::aws:policy/B", "arn:aws:iam::aws:policy/C"] }
variable "azs" { default = ["eu-west-1a", "eu-west-1c"] }
locals {
  owner = "two"
  cidrs = ["10.1.0.0/16", "10.0.0.0/16"]
  name  = "app"
}
resource "aws_kms_key" "k" {
  tags = { o = local.owner }
}
resource "aws_kms_alias" "k" {
  name          = "alias/app"
  target_key_id = aws_kms_key.k.key_id
}
resource "aws_ebs_volume" "a" {
  availability_zone = "eu-west-1a"
  size              = 10
  encrypted         = true
  kms_key_id        = aws_kms_alias.k.arn
}
resource "aws_efs_file_system" "b" {
  encrypted  = true
  kms_key_id = "arn:aws:kms:eu-west-1:111122223333:alias/other"
}
resource "aws_rds_cluster" "c" {
  cluster_identifier = "c"
  engine             = "aurora-postgresql"
  availability_zones = ["eu-west-1a", "eu-west-1b"]
}
resource "aws_ecs_task_definition" "t" {
  family                = "t"
  container_definitions = jsonencode([{ name = "a", image = "a:1", memory = 128 }])
}
resource "aws_iam_role_policy_attachment" "p" {
  count      = length(var.policies)
  role       = "r"
  policy_arn = var.policies[count.index]
}
resource "aws_security_group_rule" "r" {
  type              = "ingress"
  from_port         = 1
  to_port           = 1
  protocol          = "tcp"
  security_group_id = aws_security_group.g.id
  cidr_blocks       = local.cidrs
}
resource "aws_security_group" "g" {
  name = "g"
}
resource "aws_security_group" "h" {
  name        = "h"
  description = "New"
}
resource "aws_instance" "i" {
  ami             = "ami-1"
  instance_type   = "t3.micro"
  security_groups = [aws_security_group.g.id]
}
resource "aws_instance" "j" {
  ami           = "ami-1"
  instance_type = "t3.micro"
  ebs_block_device {
    device_name = "/dev/sdb"
    volume_size = 20
  }
}
resource "aws_lambda_permission" "l" {
  action        = "lambda:InvokeFunction"
  function_name = "arn:aws:lambda:eu-west-1:111122223333:function:${local.name}"
  principal     = "s3.amazonaws.com"
  statement_id  = "s"
}
resource "aws_launch_configuration" "lc" {
  name_prefix   = "lc"
  image_id      = "ami-1"
  instance_type = "t3.micro"
  user_data     = "#!/bin/sh\necho two\n"
}
resource "aws_db_instance" "d" {
  identifier          = "d"
  instance_class      = "db.t3.micro"
  snapshot_identifier = "snap-1"
  username            = "root"
}
resource "aws_subnet" "s" {
  count             = length(var.azs)
  vpc_id            = "vpc-1"
  availability_zone = var.azs[count.index]
  cidr_block        = cidrsubnet("10.0.0.0/16", 8, count.index)
}
resource "aws_route_table_association" "s" {
  count          = length(var.azs)
  subnet_id      = aws_subnet.s[count.index].id
  route_table_id = "rtb-1"
}
resource "aws_vpc" "new" {
  cidr_block = "10.9.0.0/16"
}
resource "aws_subnet" "new" {
  for_each   = { a = 0, b = 1 }
  vpc_id     = aws_vpc.new.id
  cidr_block = "10.9.${each.value}.0/24"
}
resource "aws_route_table_association" "new" {
  for_each       = aws_subnet.new
  subnet_id      = each.value.id
  route_table_id = "rtb-2"
}
resource "aws_acm_certificate" "c" {
  domain_name       = "Shop.example.com"
  validation_method = "DNS"
}
