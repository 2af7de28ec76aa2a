apiVersion: s3.aws.m.upbound.io/v1beta1
kind: Bucket
metadata:
  name: uploads
  namespace: media
spec:
  forProvider:
    region: us-east-1
