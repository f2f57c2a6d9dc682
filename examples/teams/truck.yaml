apiVersion: argofleet.io/v1alpha1
kind: WorkloadApp
metadata: {name: apps, namespace: truck}
spec:
  instanceRef: {name: argocd, namespace: argocd}
  clusters: {names: [local], fromNamespaces: [argocd]}
  apps:
  - name: truck-app-1
    namespace: truck
    source: {repoURL: "https://git.example.com/teams.git", path: truck/app-1}
  - name: truck-app-2
    namespace: truck
    source: {repoURL: "https://git.example.com/teams.git", path: truck/app-2}
