apiVersion: network.azure.upbound.io/v1beta1
kind: PublicIP
metadata:
  name: ingress
spec:
  forProvider:
    allocationMethod: Static
    resourceGroupName: platform-rg
    location: westeurope
    zones: ["3", "2", "1"]
