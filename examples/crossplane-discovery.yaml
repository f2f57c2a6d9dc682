# Each cluster that Crossplane makes in namespace eks registers itself, and lets the ops role in.
apiVersion: argofleet.io/v1alpha1
kind: ArgoCDInstance
metadata: {name: main, namespace: argocd}
spec:
  version: v3.2.11
  tenants:
  - {namespace: eks, registerClusters: true}
  discovery:
  - namespace: eks
    secretType: connection.crossplane.io/v1alpha1
    namePattern: "crossplane-(.*)-cluster-connection"
    template:
      labels: {env: "${1}"}
      spec:
        access:
        - {principalARN: "arn:aws:iam::111122223333:role/ops", level: Admin}
