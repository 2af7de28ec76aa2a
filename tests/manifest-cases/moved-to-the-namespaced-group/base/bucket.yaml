apiVersion: s3.aws.upbound.io/v1beta2
kind: Bucket
metadata:
  name: uploads
spec:
  forProvider:
    region: us-east-1
