apiVersion: ec2.aws.upbound.io/v1beta1
kind: Subnet
metadata:
  name: same
spec:
  forProvider:
    region: us-east-1
    vpcId: vpc-0a1b2c3d
    cidrBlock: 10.0.1.0/24
---
apiVersion: ec2.aws.upbound.io/v1beta1
kind: Subnet
metadata:
  name: wider
spec:
  forProvider:
    region: us-east-1
    vpcId: vpc-0a1b2c3d
    cidrBlock: 10.0.2.0/23
