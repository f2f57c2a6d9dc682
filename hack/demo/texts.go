package main

const instance = `apiVersion: argofleet.io/v1alpha1
kind: ArgoCDInstance
metadata: {name: main}
spec:
  version: %s
  scope: Cluster
`

const fleet = `apiVersion: argofleet.io/v1alpha1
kind: ManagedCluster
metadata:
  name: prod
  labels: {env: prod}
spec:
  instanceRef: {name: main}
  connection:
    secretRef: {name: crossplane-prod-cluster-connection}
---
apiVersion: argofleet.io/v1alpha1
kind: WorkloadApp
metadata: {name: platform}
spec:
  instanceRef: {name: main}
  clusters:
    selector: {matchLabels: {env: prod}}
  apps:
  - name: guestbook
    source: {repoURL: %q, path: guestbook}
`

const staged = `apiVersion: argofleet.io/v1alpha1
kind: ManagedCluster
metadata:
  name: canary
  labels: {env: prod}
spec:
  instanceRef: {name: main}
  connection: {inCluster: {}}
---
apiVersion: argofleet.io/v1alpha1
kind: WorkloadApp
metadata: {name: platform}
spec:
  instanceRef: {name: main}
  clusters:
    selector: {matchLabels: {env: prod}}
  rollout:
    stages:
    - {name: canary, clusters: {names: [canary]}}
    - {name: prod}
  apps:
  - name: guestbook
    source: {repoURL: %q, path: guestbook}
    syncPolicy: {retry: {limit: 0}}
`

const guestbook = `apiVersion: apps/v1
kind: Deployment
metadata: {name: guestbook}
spec:
  replicas: 2
  selector:
    matchLabels: {app: guestbook}
  template:
    metadata:
      labels: {app: guestbook}
    spec:
      containers:
      - {name: guestbook, image: registry.example.com/guestbook:1}
`

const access = `
Everything keeps running until you press Ctrl-C. In another terminal:

  alias kubectl=%s
  export PATH=%s:$PATH
  export KUBECONFIG=%s   # prod's is %s
  kubectl -n argocd get argofleet
  kubectl argofleet rollout status platform -n argocd

To log in to Argo CD (this build has its API and its CLI, but no web UI):

  alias argocd=%s
  argocd login %s --insecure --username admin \
    --password "$(kubectl -n argocd get secret main-cluster -o jsonpath='{.data.admin\.password}' | base64 -d)"
  argocd app list

The logs are in %s

Open the address below to see the fleet. One release is halted, one soaks, and one waits for your approval.
`
