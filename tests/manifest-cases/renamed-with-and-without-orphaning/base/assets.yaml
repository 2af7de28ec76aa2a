apiVersion: s3.aws.upbound.io/v1beta2
kind: Bucket
metadata:
  name: assets-old
  annotations:
    crossplane.io/external-name: example-assets
spec:
  forProvider:
    region: us-east-1
