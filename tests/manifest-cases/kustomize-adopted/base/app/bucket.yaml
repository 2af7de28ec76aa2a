apiVersion: s3.aws.upbound.io/v1beta2
kind: Bucket
metadata:
  name: exports
spec:
  forProvider:
    region: us-east-1
