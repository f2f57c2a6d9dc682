apiVersion: argofleet.io/v1alpha1
kind: ArgoCDInstance
metadata: {name: eks, namespace: argocd}
spec:
  home:
    connection:
      eks: {name: main-eks-cluster, region: eu-west-1}
  scope: Cluster
  chart:
    repo: "https://argoproj.github.io/argo-helm"
    name: argo-cd
    version: 9.1.7
    values:
      server:
        service:
          type: LoadBalancer
          annotations: {service.beta.kubernetes.io/aws-load-balancer-type: nlb}
---
apiVersion: argofleet.io/v1alpha1
kind: ManagedCluster
metadata: {name: eks, namespace: argocd}
spec:
  instanceRef: {name: eks}
  connection: {inCluster: {}}   # the instance's home, and so the EKS cluster
  deletionPolicy: Drain
---
apiVersion: argofleet.io/v1alpha1
kind: WorkloadApp
metadata: {name: nginx, namespace: argocd}
spec:
  instanceRef: {name: eks}
  clusters: {names: [eks]}
  deletionPolicy: Delete
  apps:
  - name: nginx
    source: {repoURL: "https://git.example.com/apps.git", path: nginx}
