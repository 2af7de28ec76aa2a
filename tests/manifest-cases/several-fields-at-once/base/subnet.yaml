apiVersion: ec2.aws.upbound.io/v1beta1
kind: Subnet
metadata:
  name: apps
spec:
  forProvider:
    region: us-east-1
    vpcId: vpc-0a1b2c3d
    availabilityZone: us-east-1a
    cidrBlock: 10.0.1.0/24
    tags:
      Team: web
