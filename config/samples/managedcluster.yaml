apiVersion: argofleet.io/v1alpha1
kind: ManagedCluster
metadata:
  name: prod
  namespace: argocd
  labels: {env: prod}
spec:
  instanceRef: {name: main}
  connection:
    secretRef: {name: crossplane-prod-cluster-connection}
