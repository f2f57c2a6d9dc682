apiVersion: argofleet.io/v1alpha1
kind: WorkloadApp
metadata: {name: apps, namespace: train}
spec:
  instanceRef: {name: argocd, namespace: argocd}
  clusters: {names: [local], fromNamespaces: [argocd]}
  apps:
  - name: train-app-1
    namespace: train
    source: {repoURL: "https://git.example.com/teams.git", path: train/app-1}
  - name: train-app-2
    namespace: train
    source: {repoURL: "https://git.example.com/teams.git", path: train/app-2}
