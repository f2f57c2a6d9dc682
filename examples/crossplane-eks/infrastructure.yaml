apiVersion: argofleet.io/v1alpha1
kind: ManagedCluster
metadata: {name: management, namespace: argocd}
spec:
  instanceRef: {name: main}
  connection: {inCluster: {}}
---
apiVersion: argofleet.io/v1alpha1
kind: WorkloadApp
metadata: {name: infrastructure, namespace: argocd}
spec:
  instanceRef: {name: main}
  project: infrastructure
  clusters: {names: [management]}
  apps:
  - name: sealed-secrets
    source: {repoURL: "https://bitnami-labs.github.io/sealed-secrets", chart: sealed-secrets, targetRevision: 2.17.7}
  - name: crossplane
    namespace: crossplane-system
    dependsOn: [sealed-secrets]
    source: {repoURL: "https://charts.crossplane.io/stable", chart: crossplane, targetRevision: 1.20.1}
  - name: provider-aws
    namespace: crossplane-system
    dependsOn: [crossplane]
    source: {repoURL: "git@git.example.com:acme/platform.git", path: provider-aws}
  - name: eks-composition
    namespace: crossplane-system
    dependsOn: [provider-aws]
    source: {repoURL: "git@git.example.com:acme/platform.git", path: eks-composition}
  - name: eks-claim
    namespace: eks
    dependsOn: [eks-composition]
    timeout: 40m
    # sync: Manual would leave it to a person to start what costs money.
    source: {repoURL: "git@git.example.com:acme/platform.git", path: eks-claim}
