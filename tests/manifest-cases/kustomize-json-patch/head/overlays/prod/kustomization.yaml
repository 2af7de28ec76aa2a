apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
namePrefix: prod-
resources:
  - ../../base
patches:
  - target:
      kind: VPC
    patch: |-
      - op: replace
        path: /spec/forProvider/cidrBlock
        value: 10.0.0.0/16
