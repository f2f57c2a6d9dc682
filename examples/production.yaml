# A production rollout. The canary is measured against the rest of the fleet, and undone by itself if it does worse.
# Production then waits for a person and for office hours. docs/reference/gates.md explains each part.
#
# Put your own addresses in, and create the two Secrets:
#   kubectl -n argocd create secret generic prometheus --from-literal=token=...
#   kubectl -n argocd create secret generic slack --from-literal=url=https://hooks.slack.com/services/...
apiVersion: argofleet.io/v1alpha1
kind: ArgoCDInstance
metadata: {name: main, namespace: argocd}
spec:
  version: v3.5.1
---
apiVersion: argofleet.io/v1alpha1
kind: ManagedCluster
metadata: {name: canary, namespace: argocd, labels: {ring: canary}}
spec:
  instanceRef: {name: main}
  connection:
    secretRef: {name: canary-kubeconfig}
  vars: {host: canary.shop.example.com}
---
apiVersion: argofleet.io/v1alpha1
kind: ManagedCluster
metadata: {name: prod-eu, namespace: argocd, labels: {ring: prod}}
spec:
  instanceRef: {name: main}
  connection:
    secretRef: {name: prod-eu-kubeconfig}
  vars: {host: eu.shop.example.com}
---
apiVersion: argofleet.io/v1alpha1
kind: ManagedCluster
metadata: {name: prod-us, namespace: argocd, labels: {ring: prod}}
spec:
  instanceRef: {name: main}
  connection:
    secretRef: {name: prod-us-kubeconfig}
  vars: {host: us.shop.example.com}
---
apiVersion: argofleet.io/v1alpha1
kind: WorkloadApp
metadata: {name: shop, namespace: argocd}
spec:
  instanceRef: {name: main}
  clusters: {selector: {}}
  apps:
  - name: web
    source: {repoURL: "https://git.example.com/shop.git", path: web}
  rollout:
    onFailure: Undo
    stages:
    - name: canary
      clusters: {selector: {matchLabels: {ring: canary}}}
      # Longer than the query's 2m, so that the last measurements are of the new version alone.
      soak: 30m
      checks:
      # Bad if over 1% of requests fail, and that is also 20% more than on the clusters that lack the change.
      - &errors
        name: errors
        prometheus:
          url: https://prometheus.example.com
          secretRef: {name: prometheus}
          # Until a request has failed there may be no series of failures. That is a rate of 0, not a lack of data.
          query: |
            (sum(rate(http_requests_total{app="web", cluster="${cluster.name}", code=~"5.."}[2m])) or vector(0))
            / sum(rate(http_requests_total{app="web", cluster="${cluster.name}"}[2m]))
        max: "0.01"
        maxIncreasePercent: 20
      - name: front-page
        http: {url: "https://${cluster.vars.host}/"}
        # Without this, an outage of every cluster's page would undo the rollout.
        maxIncreasePercent: 100
        max: "2"
    - name: prod
      approval: true
      windows:
      - {days: [Mon, Tue, Wed, Thu], start: "09:00", end: "16:00", timeZone: Europe/Berlin}
      soak: 15m
      # No later stage is left to compare with, so each cluster is held to its own value before the change.
      checks: [*errors]
    notify:
    - {format: Slack, secretRef: {name: slack}}
