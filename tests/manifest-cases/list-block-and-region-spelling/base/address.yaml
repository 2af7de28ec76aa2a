apiVersion: network.azure.upbound.io/v1beta1
kind: PublicIP
metadata:
  name: ingress
spec:
  forProvider:
    allocationMethod: Static
    resourceGroupName: platform-rg
    location: West Europe
    zones: ["1", "2", "3"]
