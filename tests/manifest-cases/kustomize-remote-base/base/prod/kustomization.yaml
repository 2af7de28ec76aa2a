apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
  - https://example.com/shop//deploy?ref=v1
patches:
  - path: claim.yaml
  - path: bucket.yaml
