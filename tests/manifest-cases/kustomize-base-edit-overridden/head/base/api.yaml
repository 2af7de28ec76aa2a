apiVersion: apps/v1
kind: Deployment
metadata:
  name: api
spec:
  selector:
    matchLabels:
      app: api
      tier: web
  template:
    metadata:
      labels:
        app: api
        tier: web
    spec:
      containers:
        - name: api
          image: example.com/api:1.0
