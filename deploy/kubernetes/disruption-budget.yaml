apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: whyreplace
spec:
  maxUnavailable: 1
  selector:
    matchLabels:
      app.kubernetes.io/name: whyreplace
