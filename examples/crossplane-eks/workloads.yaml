apiVersion: argofleet.io/v1alpha1
kind: WorkloadApp
metadata: {name: workloads, namespace: argocd}
spec:
  instanceRef: {name: main}
  project: workloads
  clusters:
    selector: {matchLabels: {env: prod}}
    fromNamespaces: [eks]
  apps:
  - name: monitoring
    syncPolicy: {syncOptions: [ServerSideApply=true]}
    sources:
    - {repoURL: "git@git.example.com:acme/platform.git", ref: values}
    - repoURL: "https://prometheus-community.github.io/helm-charts"
      chart: kube-prometheus-stack
      targetRevision: 77.0.0
      helm:
        valueFiles: [$values/monitoring/prometheus.yaml, $values/monitoring/grafana.yaml]
