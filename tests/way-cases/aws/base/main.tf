resource "aws_vpc" "widened" {
  cidr_block = "10.20.0.0/20"
}

resource "aws_vpc" "restricted" {
  cidr_block = "10.0.0.0/20"
}

resource "aws_vpc" "narrowed" {
  cidr_block = "10.30.0.0/16"
}

resource "aws_security_group" "web" {
  name        = "web"
  vpc_id      = "vpc-0a1b2c3d"
  description = "Web"
}

resource "aws_security_group" "odd" {
  name        = "a$${b}"
  vpc_id      = "vpc-0a1b2c3d"
  description = "One"
}

resource "aws_security_group" "hidden" {
  name        = sensitive("tenant-zebra-quartz")
  vpc_id      = "vpc-0a1b2c3d"
  description = "One"
}

resource "aws_security_group" "renamed" {
  name   = "api"
  vpc_id = "vpc-0a1b2c3d"
}

resource "aws_security_group" "moved" {
  name   = "batch"
  vpc_id = "vpc-0a1b2c3d"
  lifecycle {
    create_before_destroy = true
  }
}

resource "aws_security_group" "counted" {
  count       = 2
  name        = "worker-${count.index}"
  vpc_id      = "vpc-0a1b2c3d"
  description = "One"
}

resource "aws_lb_target_group" "collides" {
  name     = "shop"
  port     = 80
  protocol = "HTTP"
  vpc_id   = "vpc-0a1b2c3d"
  lifecycle {
    create_before_destroy = true
  }
}

resource "aws_lb_target_group" "generated" {
  name_prefix = "shop-"
  port        = 80
  protocol    = "HTTP"
  vpc_id      = "vpc-0a1b2c3d"
}

resource "aws_acm_certificate" "site" {
  domain_name               = "example.com"
  validation_method         = "DNS"
  subject_alternative_names = []
}

resource "aws_ebs_volume" "data" {
  availability_zone = "eu-west-1a"
  size              = 100
  encrypted         = false
}

resource "aws_launch_configuration" "fixed" {
  name          = "workers"
  image_id      = "ami-0a1b2c3d"
  instance_type = "t3.small"
}

resource "aws_launch_configuration" "generated" {
  image_id      = "ami-0a1b2c3d"
  instance_type = "t3.small"
}

resource "aws_autoscaling_group" "hooked" {
  name                 = "workers"
  min_size             = 1
  max_size             = 2
  availability_zones   = ["eu-west-1a"]
  launch_configuration = "workers"
}

resource "aws_autoscaling_group" "renamed" {
  name                 = "blue"
  min_size             = 1
  max_size             = 2
  availability_zones   = ["eu-west-1a"]
  launch_configuration = "workers"
}

resource "aws_db_instance" "orders" {
  identifier                  = "orders"
  username                    = "app"
  storage_encrypted           = false
  engine                      = "postgres"
  instance_class              = "db.t4g.micro"
  allocated_storage           = 20
  manage_master_user_password = true
  skip_final_snapshot         = true
}

resource "aws_db_instance" "decrypted" {
  identifier                  = "billing"
  username                    = "app"
  storage_encrypted           = true
  engine                      = "postgres"
  instance_class              = "db.t4g.micro"
  allocated_storage           = 20
  manage_master_user_password = true
  skip_final_snapshot         = true
}

resource "aws_db_instance" "two_edits" {
  identifier                  = "stock"
  username                    = "app"
  storage_encrypted           = false
  engine                      = "postgres"
  instance_class              = "db.t4g.micro"
  allocated_storage           = 20
  manage_master_user_password = true
  skip_final_snapshot         = true
}

resource "aws_db_parameter_group" "postgres" {
  name   = "orders"
  family = "postgres15"
}

resource "aws_rds_cluster_parameter_group" "aurora" {
  name   = "aurora15"
  family = "aurora-postgresql15"
}

resource "aws_eks_node_group" "general" {
  cluster_name    = "main"
  node_group_name = "general"
  node_role_arn   = "arn:aws:iam::111122223333:role/nodes"
  subnet_ids      = ["subnet-0a1b2c3d"]
  instance_types  = ["m5.large"]
  scaling_config {
    desired_size = 2
    min_size     = 1
    max_size     = 3
  }
}

resource "aws_iam_policy" "collides" {
  name   = "read"
  path   = "/"
  policy = jsonencode({ Version = "2012-10-17", Statement = [{ Effect = "Allow", Action = "s3:GetObject", Resource = "*" }] })
  lifecycle {
    create_before_destroy = true
  }
}

resource "aws_secretsmanager_secret" "tainted" {
  name = "orders"
}

resource "aws_secretsmanager_secret" "no_window" {
  name                    = "scratch"
  recovery_window_in_days = 0
}

resource "aws_xray_group" "unknown_to_us" {
  group_name        = "alerts"
  filter_expression = "responsetime > 5"
}

resource "aws_s3_bucket" "virginia" {
  bucket              = "shop-exports"
  region              = "us-east-1"
  object_lock_enabled = false

  lifecycle {
    create_before_destroy = true
  }
}

resource "aws_cloudwatch_log_group" "forgotten" {
  name            = "audit"
  log_group_class = "STANDARD"
  skip_destroy    = true
}

resource "aws_cloudwatch_log_group" "forgotten_and_renamed" {
  name         = "access"
  skip_destroy = true
}

resource "aws_api_gateway_deployment" "live" {
  rest_api_id = "a1b2c3d4e5"
  triggers    = { release = "1" }
}

resource "aws_organizations_account" "new_email" {
  name  = "payments"
  email = "aws@example.com"
}

resource "aws_organizations_account" "new_role" {
  name      = "billing"
  email     = "billing@example.com"
  role_name = "Admin"
}

resource "aws_wafv2_rule_group" "bots" {
  name     = "bots"
  scope    = "REGIONAL"
  capacity = 10
  visibility_config {
    cloudwatch_metrics_enabled = false
    metric_name                = "bots"
    sampled_requests_enabled   = false
  }
}

resource "aws_wafv2_rule_group" "collides" {
  name     = "geo"
  scope    = "REGIONAL"
  capacity = 10
  visibility_config {
    cloudwatch_metrics_enabled = false
    metric_name                = "bots"
    sampled_requests_enabled   = false
  }
  lifecycle {
    create_before_destroy = true
  }
}

resource "aws_customer_gateway" "office" {
  type       = "ipsec.1"
  bgp_asn    = "65000"
  ip_address = "203.0.113.10"
}

resource "aws_rds_cluster" "to_serverless" {
  cluster_identifier = "reports"
  engine             = "aurora-postgresql"
  engine_mode        = "provisioned"
}

resource "aws_vpc_endpoint" "s3" {
  vpc_id            = "vpc-0a1b2c3d"
  service_name      = "com.amazonaws.eu-west-1.s3"
  vpc_endpoint_type = "Gateway"
}

resource "aws_kinesis_stream" "clicks" {
  name        = "clicks"
  shard_count = 1
}

resource "aws_sns_topic" "alerts" {
  name = "alerts"
}
