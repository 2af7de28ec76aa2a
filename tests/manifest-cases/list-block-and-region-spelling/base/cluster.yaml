apiVersion: containerservice.azure.upbound.io/v1beta1
kind: KubernetesCluster
metadata:
  name: workloads
spec:
  forProvider:
    location: westeurope
    resourceGroupName: platform-rg
    networkProfile:
      - networkPlugin: azure
        serviceCidr: 10.40.0.0/16
