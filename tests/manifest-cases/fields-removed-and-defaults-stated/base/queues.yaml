apiVersion: sqs.aws.upbound.io/v1beta1
kind: Queue
metadata:
  name: filled
spec:
  forProvider:
    region: us-east-1
    name: filled.fifo
    fifoQueue: true
---
apiVersion: sqs.aws.upbound.io/v1beta1
kind: Queue
metadata:
  name: unfilled
spec:
  managementPolicies: [Observe, Create, Update, Delete]
  forProvider:
    region: us-east-1
    name: unfilled.fifo
    fifoQueue: true
