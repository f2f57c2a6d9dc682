apiVersion: argofleet.io/v1alpha1
kind: WorkloadApp
metadata: {name: podinfo, namespace: provisioner}
spec:
  instanceRef: {name: main}
  clusters: {names: [sandbox]}
  apps:
  - name: podinfo
    source:
      repoURL: "https://stefanprodan.github.io/podinfo"
      chart: podinfo
      targetRevision: 6.9.2
      helm:
        valuesObject:
          tolerations:
          - {key: sandbox.gke.io/runtime, value: gvisor, effect: NoSchedule}
