apiVersion: argofleet.io/v1alpha1
kind: ArgoCDInstance
metadata: {name: argocd, namespace: argocd}
spec:
  chart:
    repo: "https://argoproj.github.io/argo-helm"
    name: argo-cd
    version: 9.1.7
  scope: Cluster
  accounts:
  - name: provider-argocd
    role: admin
    token: {secretName: argocd-credentials, key: authToken}
  tenants:
  - {namespace: car, project: car}
  - {namespace: truck, project: truck}
  - {namespace: train, project: train}
  projects:
  - name: car
    spec:
      sourceRepos: ["https://git.example.com/teams.git"]
      destinations: [{name: in-cluster, namespace: car}]
  - name: truck
    spec:
      sourceRepos: ["https://git.example.com/teams.git"]
      destinations: [{name: in-cluster, namespace: truck}]
  - name: train
    spec:
      sourceRepos: ["https://git.example.com/teams.git"]
      destinations: [{name: in-cluster, namespace: train}]
---
apiVersion: argofleet.io/v1alpha1
kind: ManagedCluster
metadata: {name: local, namespace: argocd}
spec:
  instanceRef: {name: argocd}
  connection: {inCluster: {}}
