apiVersion: argofleet.io/v1alpha1
kind: WorkloadApp
metadata: {name: platform, namespace: argocd}
spec:
  instanceRef: {name: main}
  clusters:
    selector:
      matchLabels: {env: prod}
  apps:
  - name: guestbook
    source:
      repoURL: https://github.com/argoproj/argocd-example-apps.git
      path: guestbook
