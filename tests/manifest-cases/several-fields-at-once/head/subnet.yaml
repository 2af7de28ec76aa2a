apiVersion: ec2.aws.upbound.io/v1beta1
kind: Subnet
metadata:
  name: apps
spec:
  forProvider:
    region: us-east-1
    vpcId: vpc-0a1b2c3d
    availabilityZone: us-east-1b
    cidrBlock: 10.0.2.0/24
    tags:
      Team: shop
