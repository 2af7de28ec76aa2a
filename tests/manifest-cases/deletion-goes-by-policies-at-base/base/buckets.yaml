apiVersion: s3.aws.upbound.io/v1beta2
kind: Bucket
metadata:
  name: observed
spec:
  managementPolicies: [Observe]
  forProvider:
    region: us-east-1
---
apiVersion: s3.aws.upbound.io/v1beta2
kind: Bucket
metadata:
  name: no-delete
spec:
  managementPolicies: [Observe, Create, Update, LateInitialize]
  forProvider:
    region: us-east-1
---
apiVersion: s3.aws.upbound.io/v1beta2
kind: Bucket
metadata:
  name: outranked
spec:
  deletionPolicy: Orphan
  managementPolicies: [Observe, Create, Update, Delete]
  forProvider:
    region: us-east-1
---
apiVersion: s3.aws.m.upbound.io/v1beta1
kind: Bucket
metadata:
  name: team-kept
  namespace: media
spec:
  managementPolicies: [Observe, Create, Update]
  forProvider:
    region: us-east-1
---
apiVersion: s3.aws.m.upbound.io/v1beta1
kind: Bucket
metadata:
  name: team-lost
  namespace: media
spec:
  forProvider:
    region: us-east-1
