apiVersion: argoproj.io/v1alpha1
kind: Application
metadata:
  name: {{ .Values.cluster }}-monitoring
spec:
  project: workloads
  destination:
    server: {{ .Values.server | quote }}
    namespace: monitoring
  sources:
  - {repoURL: "git@git.example.com:acme/platform.git", ref: values}
  - repoURL: "https://prometheus-community.github.io/helm-charts"
    chart: kube-prometheus-stack
    targetRevision: 77.0.0
    helm:
      releaseName: monitoring
      valueFiles: [$values/monitoring/prometheus.yaml, $values/monitoring/grafana.yaml]
  syncPolicy:
    automated: {prune: true, selfHeal: true}
    syncOptions: [CreateNamespace=true, ServerSideApply=true]
