apiVersion: v1
kind: Secret
metadata:
  name: gateway
immutable: true
stringData:
  # was: fake-oldest-5512
  phrase: fake-second-2290
  other: |
    fake-block-7310
---
apiVersion: batch/v1
kind: Job
metadata:
  name: sync
spec:
  template:
    spec:
      restartPolicy: Never
      containers:
        - name: app
          image: example.com/app:1.0
          env:
            - name: UPSTREAM
              value: fake-env-9904
            - {name: OTHER, value: fake-flow-6023}
