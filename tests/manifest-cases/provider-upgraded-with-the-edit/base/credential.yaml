apiVersion: managedidentity.azure.upbound.io/v1beta1
kind: FederatedIdentityCredential
metadata:
  name: deployer
spec:
  forProvider:
    audience: [api://AzureADTokenExchange]
    issuer: https://oidc.example.com/blue/
    parentIdRef:
      name: deployer
    resourceGroupName: platform-rg
    subject: system:serviceaccount:delivery:deployer
