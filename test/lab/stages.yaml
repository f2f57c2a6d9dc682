# What kwok does in place of a kubelet: pods run at once, a Job's pods succeed,
# and deleted pods go away.
apiVersion: kwok.x-k8s.io/v1alpha1
kind: Stage
metadata: {name: start-node}
spec:
  resourceRef: {apiGroup: v1, kind: Node}
  selector:
    matchExpressions:
    - {key: .status.phase, operator: NotIn, values: [Running]}
  next:
    statusTemplate: |
      phase: Running
      capacity: {cpu: 1k, memory: 10Ti, ephemeral-storage: 10Ti, pods: 10k}
      allocatable: {cpu: 1k, memory: 10Ti, ephemeral-storage: 10Ti, pods: 10k}
      conditions:
      - {type: Ready, status: "True", reason: Simulated, lastTransitionTime: "{{ Now }}"}
---
apiVersion: kwok.x-k8s.io/v1alpha1
kind: Stage
metadata: {name: start-pod}
spec:
  resourceRef: {apiGroup: v1, kind: Pod}
  selector:
    matchExpressions:
    - {key: .status.phase, operator: In, values: [Pending]}
    - {key: .metadata.deletionTimestamp, operator: DoesNotExist}
  next:
    statusTemplate: |
      phase: Running
      startTime: "{{ Now }}"
      conditions:
      - {type: Initialized, status: "True", lastTransitionTime: "{{ Now }}"}
      - {type: ContainersReady, status: "True", lastTransitionTime: "{{ Now }}"}
      - {type: Ready, status: "True", lastTransitionTime: "{{ Now }}"}
      containerStatuses:
      {{ range .spec.containers }}
      - {name: "{{ .name }}", image: "{{ .image }}", ready: true, started: true, state: {running: {startedAt: "{{ Now }}"}}}
      {{ end }}
---
apiVersion: kwok.x-k8s.io/v1alpha1
kind: Stage
metadata: {name: finish-job-pod}
spec:
  resourceRef: {apiGroup: v1, kind: Pod}
  selector:
    matchExpressions:
    - {key: .status.phase, operator: In, values: [Running]}
    - {key: '.metadata.labels["batch.kubernetes.io/job-name"]', operator: Exists}
    - {key: .metadata.deletionTimestamp, operator: DoesNotExist}
  next:
    statusTemplate: |
      phase: Succeeded
      conditions:
      - {type: ContainersReady, status: "False", lastTransitionTime: "{{ Now }}"}
      - {type: Ready, status: "False", lastTransitionTime: "{{ Now }}"}
      containerStatuses:
      {{ range .spec.containers }}
      - {name: "{{ .name }}", image: "{{ .image }}", state: {terminated: {exitCode: 0, reason: Completed, finishedAt: "{{ Now }}"}}}
      {{ end }}
---
apiVersion: kwok.x-k8s.io/v1alpha1
kind: Stage
metadata: {name: remove-pod}
spec:
  resourceRef: {apiGroup: v1, kind: Pod}
  selector:
    matchExpressions:
    - {key: .metadata.deletionTimestamp, operator: Exists}
  next: {delete: true}
