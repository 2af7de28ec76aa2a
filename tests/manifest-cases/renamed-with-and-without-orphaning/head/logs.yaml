apiVersion: s3.aws.upbound.io/v1beta2
kind: Bucket
metadata:
  name: logs
  annotations:
    crossplane.io/external-name: example-logs
spec:
  deletionPolicy: Orphan
  forProvider:
    region: us-east-1
