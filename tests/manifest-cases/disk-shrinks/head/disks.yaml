apiVersion: compute.gcp.upbound.io/v1beta2
kind: Disk
metadata:
  name: grows
spec:
  forProvider:
    zone: us-central1-a
    size: 400
---
apiVersion: compute.gcp.upbound.io/v1beta2
kind: Disk
metadata:
  name: shrinks
spec:
  forProvider:
    zone: us-central1-a
    size: 100
