- name: just created
  kinds: &kinds [s3.aws.crossplane.io/Bucket, eks.aws.upbound.io/Cluster]
  want: {status: Progressing, message: waiting for Crossplane}
- name: no conditions yet
  kinds: *kinds
  fields: {status: {atProvider: {}}}
  want: {status: Progressing, message: waiting for Crossplane}
- name: only synced
  kinds: *kinds
  fields:
    status:
      conditions:
      - {type: Synced, status: "True"}
  want: {status: Progressing, message: waiting for Crossplane}
- name: creating
  kinds: *kinds
  fields:
    status:
      conditions:
      - {type: Synced, status: "True"}
      - {type: Ready, status: "False", reason: Creating}
  want: {status: Progressing, message: Creating}
- name: unexplained
  kinds: *kinds
  fields:
    status:
      conditions:
      - {type: Ready, status: "Unknown"}
  want: {status: Progressing, message: Ready}
- name: ready
  kinds: *kinds
  fields:
    status:
      conditions:
      - {type: Synced, status: "True"}
      - {type: LastAsyncOperation, status: "True"}
      - {type: Ready, status: "True"}
  want: {status: Healthy, message: ready}
- name: cannot sync
  kinds: *kinds
  fields:
    status:
      conditions:
      - {type: Ready, status: "True"}
      - {type: Synced, status: "False", reason: ReconcileError, message: access denied}
  want: {status: Degraded, message: access denied}
- name: failed in the background
  kinds: *kinds
  fields:
    status:
      conditions:
      - {type: Synced, status: "True"}
      - {type: LastAsyncOperation, status: "False", message: over quota}
  want: {status: Degraded, message: over quota}
- name: paused
  kinds: *kinds
  fields:
    status:
      conditions:
      - {type: Ready, status: "True"}
      - {type: Synced, status: "False", reason: ReconcilePaused}
  want: {status: Suspended, message: ReconcilePaused}
- name: never reports
  kinds:
  - aws.m.upbound.io/ClusterProviderConfig
  - aws.upbound.io/ProviderConfig
  - aws.upbound.io/ProviderConfigUsage
  - apiextensions.crossplane.io/Composition
  - apiextensions.crossplane.io/CompositionRevision
  - apiextensions.crossplane.io/EnvironmentConfig
  - pkg.crossplane.io/ControllerConfig
  - pkg.crossplane.io/DeploymentRuntimeConfig
  - pkg.crossplane.io/ImageConfig
  - pkg.crossplane.io/Lock
  - secrets.crossplane.io/StoreConfig
  want: {status: Healthy, message: this kind reports no readiness}
- name: package only installed
  kinds: [pkg.crossplane.io/Provider, pkg.crossplane.io/Function]
  fields:
    status:
      conditions:
      - {type: Installed, status: "True"}
  want: {status: Progressing, message: waiting for Crossplane}
- name: package not installed
  kinds: [pkg.crossplane.io/Provider, pkg.crossplane.io/Function]
  fields:
    status:
      conditions:
      - {type: Healthy, status: "True"}
      - {type: Installed, status: "False", reason: UnpackingPackage}
  want: {status: Progressing, message: UnpackingPackage}
- name: package starting
  kinds: [pkg.crossplane.io/Provider, pkg.crossplane.io/Function]
  fields:
    status:
      conditions:
      - {type: Installed, status: "True"}
      - {type: Healthy, status: "False", message: no pod yet}
  want: {status: Progressing, message: no pod yet}
- name: package healthy
  kinds: [pkg.crossplane.io/Provider, pkg.crossplane.io/Function]
  fields:
    status:
      conditions:
      - {type: Installed, status: "True"}
      - {type: Healthy, status: "True"}
  want: {status: Healthy, message: ready}
- name: revision starting
  kinds: [pkg.crossplane.io/ProviderRevision]
  fields:
    status:
      conditions:
      - {type: RevisionHealthy, status: "True"}
      - {type: RuntimeHealthy, status: "False", message: no pod yet}
  want: {status: Progressing, message: no pod yet}
- name: revision healthy
  kinds: [pkg.crossplane.io/ProviderRevision]
  fields:
    status:
      conditions:
      - {type: RevisionHealthy, status: "True"}
  want: {status: Healthy, message: ready}
- name: definition only offered
  kinds: [apiextensions.crossplane.io/CompositeResourceDefinition]
  fields:
    status:
      conditions:
      - {type: Offered, status: "True"}
  want: {status: Progressing, message: waiting for Crossplane}
- name: definition not offered
  kinds: [apiextensions.crossplane.io/CompositeResourceDefinition]
  fields:
    status:
      conditions:
      - {type: Established, status: "True"}
      - {type: Offered, status: "False"}
  want: {status: Progressing, message: Offered}
- name: definition established
  kinds: [apiextensions.crossplane.io/CompositeResourceDefinition]
  fields:
    status:
      conditions:
      - {type: Established, status: "True"}
  want: {status: Healthy, message: ready}
- name: running
  kinds: [ops.crossplane.io/Operation]
  fields:
    status:
      conditions:
      - {type: Synced, status: "True"}
      - {type: Succeeded, status: "Unknown", reason: PipelineRunning}
  want: {status: Progressing, message: PipelineRunning}
- name: succeeded
  kinds: [ops.crossplane.io/Operation]
  fields:
    status:
      conditions:
      - {type: Synced, status: "True"}
      - {type: Succeeded, status: "True", reason: PipelineSuccess}
  want: {status: Healthy, message: ready}
- name: failed
  kinds: [ops.crossplane.io/Operation]
  fields:
    status:
      conditions:
      - {type: Synced, status: "True"}
      - {type: Succeeded, status: "False", reason: PipelineError}
  want: {status: Degraded, message: PipelineError}
- name: scheduling
  kinds: [ops.crossplane.io/CronOperation]
  fields:
    status:
      conditions:
      - {type: Synced, status: "True"}
      - {type: Scheduling, status: "True", reason: ScheduleActive}
  want: {status: Healthy, message: ready}
- name: bad schedule
  kinds: [ops.crossplane.io/CronOperation]
  fields:
    status:
      conditions:
      - {type: Synced, status: "True"}
      - {type: Scheduling, status: "False", reason: ScheduleInvalid}
  want: {status: Degraded, message: ScheduleInvalid}
- name: schedule paused
  kinds: [ops.crossplane.io/CronOperation]
  fields:
    status:
      conditions:
      - {type: Synced, status: "True"}
      - {type: Scheduling, status: "False", reason: SchedulePaused}
  want: {status: Suspended, message: SchedulePaused}
- name: watching
  kinds: [ops.crossplane.io/WatchOperation]
  fields:
    status:
      conditions:
      - {type: Synced, status: "True"}
      - {type: Watching, status: "True", reason: WatchActive}
  want: {status: Healthy, message: ready}
- name: cannot watch
  kinds: [ops.crossplane.io/WatchOperation]
  fields:
    status:
      conditions:
      - {type: Synced, status: "True"}
      - {type: Watching, status: "False", reason: WatchFailed}
  want: {status: Degraded, message: WatchFailed}
- name: watch paused
  kinds: [ops.crossplane.io/WatchOperation]
  fields:
    status:
      conditions:
      - {type: Synced, status: "True"}
      - {type: Watching, status: "False", reason: WatchPaused}
  want: {status: Suspended, message: WatchPaused}
- name: failed without a reason
  kinds: *kinds
  fields: {status: {conditions: [{type: Synced, status: "False"}]}}
  want: {status: Degraded, message: Synced}
