# In place of workloads.yaml: a classic parent, whose chart holds the Application for monitoring.
apiVersion: argofleet.io/v1alpha1
kind: WorkloadApp
metadata: {name: workloads, namespace: argocd}
spec:
  instanceRef: {name: main}
  clusters:
    selector: {matchLabels: {env: prod}}
    fromNamespaces: [eks]
  apps:
  - name: workload-apps
    appOfApps: true
    source:
      repoURL: "git@git.example.com:acme/platform.git"
      path: workload-apps
      helm:
        valuesObject: {cluster: "${cluster.name}", server: "${cluster.server}"}
