apiVersion: v1
kind: List
items:
  - apiVersion: azure.upbound.io/v1beta1
    kind: ResourceGroup
    metadata: {name: platform}
    spec:
      forProvider: &place
        location: westeurope
  - apiVersion: managedidentity.azure.upbound.io/v1beta1
    kind: UserAssignedIdentity
    metadata: {name: deployer}
    spec:
      forProvider:
        <<: *place
        name: deployer
        resourceGroupName: platform
