# For the Prometheus operator, on any channel. The manager needs ARGOFLEET_METRICS_BIND_ADDRESS=:8080.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
namespace: argofleet-system
labels:
- pairs:
    app.kubernetes.io/name: argofleet
resources:
- monitor.yaml
- alerts.yaml
configMapGenerator:
- name: argofleet-dashboard
  files: [argofleet.json]
  options:
    disableNameSuffixHash: true
    labels: {grafana_dashboard: "1"}
