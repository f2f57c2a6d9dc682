- name: just created
  kinds: &kinds [argoproj.io/Application]
  want: {status: Progressing, message: Unknown and Unknown}
- name: blank status
  kinds: *kinds
  fields: {status: {sync: {}, health: {}}}
  want: {status: Progressing, message: Unknown and Unknown}
- name: synced and healthy
  kinds: *kinds
  fields:
    status:
      sync: {status: Synced}
      health: {status: Healthy}
      operationState: {phase: Succeeded}
  want: {status: Healthy, message: Synced and Healthy}
- name: half created
  kinds: *kinds
  fields:
    status:
      sync: {status: OutOfSync}
      health: {status: Healthy}
  want: {status: Progressing, message: OutOfSync and Healthy}
- name: missing
  kinds: *kinds
  fields:
    status:
      sync: {status: OutOfSync}
      health: {status: Missing}
  want: {status: Progressing, message: OutOfSync and Missing}
- name: rolling out
  kinds: *kinds
  fields:
    status:
      sync: {status: Synced}
      health: {status: Progressing}
  want: {status: Progressing, message: Synced and Progressing}
- name: degraded
  kinds: *kinds
  fields:
    status:
      sync: {status: Synced}
      health: {status: Degraded}
  want: {status: Degraded, message: Synced and Degraded}
- name: suspended
  kinds: *kinds
  fields:
    status:
      sync: {status: Synced}
      health: {status: Suspended}
  want: {status: Suspended, message: Synced and Suspended}
- name: sync requested
  kinds: *kinds
  fields:
    status:
      sync: {status: Synced}
      health: {status: Healthy}
    operation: {sync: {}}
  want: {status: Progressing, message: syncing}
- name: sync running
  kinds: *kinds
  fields:
    status:
      sync: {status: Synced}
      health: {status: Degraded}
      operationState: {phase: Running}
  want: {status: Progressing, message: syncing}
- name: sync terminating
  kinds: *kinds
  fields:
    status:
      sync: {status: Synced}
      health: {status: Healthy}
      operationState: {phase: Terminating}
  want: {status: Progressing, message: syncing}
- name: invalid spec
  kinds: *kinds
  fields: {status: {conditions: [{type: InvalidSpecError, message: no such project}]}}
  want: {status: Degraded, message: no such project}
- name: failed sync
  kinds: *kinds
  fields:
    status:
      sync: {status: OutOfSync}
      health: {status: Healthy}
      conditions: [{type: OrphanedResourceWarning, message: one orphan}, {type: SyncError, message: hook failed}]
  want: {status: Degraded, message: hook failed}
- name: only a warning
  kinds: *kinds
  fields:
    status:
      sync: {status: Synced}
      health: {status: Healthy}
      conditions: [{type: OrphanedResourceWarning, message: one orphan}]
  want: {status: Healthy, message: Synced and Healthy}
- name: repository unreachable
  kinds: *kinds
  fields:
    status:
      sync: {status: Unknown}
      health: {status: Healthy}
      conditions: [{type: ComparisonError, message: timed out}]
  want: {status: Progressing, message: Unknown and Healthy}
