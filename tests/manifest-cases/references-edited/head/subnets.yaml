apiVersion: ec2.aws.upbound.io/v1beta1
kind: Subnet
metadata:
  name: always
spec:
  forProvider:
    region: us-east-1
    cidrBlock: 10.0.1.0/24
    vpcIdRef:
      name: new
      policy:
        resolve: Always
---
apiVersion: ec2.aws.upbound.io/v1beta1
kind: Subnet
metadata:
  name: once
spec:
  forProvider:
    region: us-east-1
    cidrBlock: 10.0.2.0/24
    vpcIdRef:
      name: new
---
apiVersion: ec2.aws.upbound.io/v1beta1
kind: Subnet
metadata:
  name: refactored
spec:
  forProvider:
    region: us-east-1
    cidrBlock: 10.0.3.0/24
    vpcIdSelector:
      matchLabels:
        network: main
