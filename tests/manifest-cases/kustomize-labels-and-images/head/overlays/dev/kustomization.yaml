apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
  - ../../base
  - job.yaml
labels:
  - pairs:
      team: shop
images:
  - name: example.com/app
    newTag: "1.2"
