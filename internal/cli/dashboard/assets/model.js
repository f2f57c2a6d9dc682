// What the page knows of the fleet. The parts are those of view.go, and one that has not changed stays the same object.

const parts = new Map();
const byName = new Intl.Collator("en", { numeric: true });

export const model = { connection: null, instances: [], clusters: [], workloads: [] };

export const find = (kind, key) => parts.get(`${kind}/${key}`);

export const keyOf = (resource) => `${resource.namespace}/${resource.name}`;

// nameOf names a resource as someone in a namespace would.
export const nameOf = (resource, from = model.connection.namespace) =>
  resource.namespace === from ? resource.name : keyOf(resource);

export function update(changes, whole) {
  if (whole) parts.clear();
  for (const [key, part] of Object.entries(changes)) part ? parts.set(key, part) : parts.delete(key);
  model.connection = parts.get("connection");
  for (const kind of ["instance", "cluster", "workload"]) {
    const keys = [...parts.keys()].filter((key) => key.startsWith(`${kind}/`));
    model[`${kind}s`] = keys.sort(byName.compare).map((key) => parts.get(key));
  }
}

export const targetsOn = (cluster) => Object.values(cluster.targets).flat();

export const isProblem = (target) => target.state !== "Ready" || target.leftBehind || target.held;

// newest returns a WorkloadApp's newest rollout that is in one of the phases, or given none, in any.
export const newest = (workload, ...phases) =>
  workload.rollouts.findLast((rollout) => !phases.length || phases.includes(rollout.phase));

// current is the rollout that a person most likely wants to see.
export const current = (workload) => newest(workload, "Halted") ?? newest(workload);

// needsPerson returns why a WorkloadApp will not go on by itself, if it will not.
export function needsPerson(workload) {
  const halted = newest(workload, "Halted");
  const [approval] = workload.approvals ?? [];
  if (halted) return { state: "Stalled", number: halted.number, text: `Rollout ${halted.number} is ${halted.message}` };
  if (approval) {
    const where = approval.stage ? ` for stage ${approval.stage}` : ", since an earlier one was undone";
    return { state: "Waiting", number: approval.number, text: `Rollout ${approval.number} waits for approval${where}` };
  }
  if (workload.state !== "Stalled") return null;
  return { state: workload.reason === "Undone" ? "Undone" : "Stalled", text: workload.message };
}
