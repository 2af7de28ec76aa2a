apiVersion: ec2.aws.upbound.io/v1beta1
kind: VPC
metadata:
  name: adopted
spec:
  managementPolicies: ["*"]
  forProvider:
    region: us-east-1
    cidrBlock: 10.1.0.0/16
---
apiVersion: ec2.aws.upbound.io/v1beta1
kind: VPC
metadata:
  name: observed
spec:
  managementPolicies: [Observe]
  forProvider:
    region: us-east-1
    cidrBlock: 10.1.0.0/16
---
apiVersion: ec2.aws.upbound.io/v1beta1
kind: VPC
metadata:
  name: paused
  annotations:
    crossplane.io/paused: "true"
spec:
  forProvider:
    region: us-east-1
    cidrBlock: 10.1.0.0/16
