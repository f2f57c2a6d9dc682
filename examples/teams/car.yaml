apiVersion: argofleet.io/v1alpha1
kind: WorkloadApp
metadata: {name: apps, namespace: car}
spec:
  instanceRef: {name: argocd, namespace: argocd}
  clusters: {names: [local], fromNamespaces: [argocd]}
  apps:
  - name: car-app-1
    namespace: car
    source: {repoURL: "https://git.example.com/teams.git", path: car/app-1}
  - name: car-app-2
    namespace: car
    source: {repoURL: "https://git.example.com/teams.git", path: car/app-2}
