apiVersion: batch/v1
kind: Job
metadata:
  name: helm
  annotations:
    helm.sh/hook: pre-upgrade
spec:
  template:
    spec:
      restartPolicy: Never
      containers:
        - name: app
          image: example.com/app:1.1
---
apiVersion: batch/v1
kind: Job
metadata:
  name: argo
  annotations:
    argocd.argoproj.io/hook: PreSync
spec:
  template:
    spec:
      restartPolicy: Never
      containers:
        - name: app
          image: example.com/app:1.1
---
apiVersion: batch/v1
kind: Job
metadata:
  name: forced
  annotations:
    argocd.argoproj.io/sync-options: Force=true,Replace=true
spec:
  template:
    spec:
      restartPolicy: Never
      containers:
        - name: app
          image: example.com/app:1.1
---
apiVersion: batch/v1
kind: Job
metadata:
  generateName: seed-
spec:
  template:
    spec:
      restartPolicy: Never
      containers:
        - name: app
          image: example.com/app:1.1
---
apiVersion: batch/v1
kind: Job
metadata:
  name: replace-only
  annotations:
    argocd.argoproj.io/sync-options: Replace=true
spec:
  template:
    spec:
      restartPolicy: Never
      containers:
        - name: app
          image: example.com/app:1.1
