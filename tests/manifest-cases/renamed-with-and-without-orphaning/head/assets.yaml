apiVersion: s3.aws.upbound.io/v1beta2
kind: Bucket
metadata:
  name: assets
  annotations:
    crossplane.io/external-name: example-assets
spec:
  deletionPolicy: Orphan
  forProvider:
    region: us-east-1
