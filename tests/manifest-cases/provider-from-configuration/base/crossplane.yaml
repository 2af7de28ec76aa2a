apiVersion: meta.pkg.crossplane.io/v1
kind: Configuration
metadata:
  name: platform
spec:
  dependsOn:
    - provider: xpkg.upbound.io/upbound/provider-family-azure
      version: ">=v1.3.0"
