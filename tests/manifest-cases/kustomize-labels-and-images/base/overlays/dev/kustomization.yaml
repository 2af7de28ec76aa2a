apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
  - ../../base
  - job.yaml
images:
  - name: example.com/app
    newTag: "1.1"
