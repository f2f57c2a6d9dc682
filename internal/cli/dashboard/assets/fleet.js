// The fleet: a grid of clusters by apps, and what narrows it.

import { h } from "./dom.js";
import { grid } from "./grid.js";
import { isProblem, keyOf, model, nameOf, needsPerson } from "./model.js";
import { link, setParameter } from "./route.js";
import { count, empty, health, healthTone, notice, nothing, refusal, sentence, toneOf } from "./widgets.js";

// maxCalls is how many WorkloadApps may ask for a person above the grid.
const maxCalls = 3;

export function fleetView({ parameters }) {
  const blank = refusal("WorkloadApps", "ManagedClusters", "WorkloadRollouts") ||
    (!model.workloads.length && nothing("WorkloadApp")) || (!model.clusters.length && noClusters());
  if (blank) return [h("h1.hidden", "Fleet"), blank];
  const filter = Object.fromEntries(["search", "labels", "workload", "problems"].map((name) => [name, parameters.get(name) ?? ""]));
  const labels = parseSelector(filter.labels);
  const { rows, columns } = narrow(filter, labels ?? []);
  return [
    h("h1.hidden", "Fleet"),
    h("div.calls", calls(), hiddenClusters() && h("p.muted", `${hiddenClusters()}, so what runs there may be missing.`), reportedOnly()),
    toolbar(filter, labels),
    tally(rows, columns),
    rows.length ? grid(rows, columns) : noMatch(filter),
  ];
}

// hiddenClusters names the namespaces that WorkloadApps pick from, and whose clusters cannot be shown.
function hiddenClusters() {
  const picked = new Set(model.workloads.flatMap((workload) => workload.fromNamespaces ?? []));
  const hidden = (model.connection.unread ?? []).filter(({ kind, namespace }) => kind === "ManagedClusters" && picked.has(namespace));
  return hidden.length > 0 && `You may not list ManagedClusters in ${hidden.map((source) => source.namespace).join(", ")}`;
}

const noClusters = () => hiddenClusters()
  ? empty(hiddenClusters(), "Ask an administrator for the role view there. Meanwhile, ",
    h("a", { href: link("rollouts") }, "the rollouts"), " say how each stage is doing.")
  : nothing("ManagedCluster");

function calls() {
  const all = model.workloads.map((workload) => ({ workload, ...needsPerson(workload) })).filter((call) => call.text);
  all.sort((a, b) => (b.state === "Stalled") - (a.state === "Stalled"));
  return [
    all.slice(0, maxCalls).map(({ workload, state, number, text }) =>
      h("a.notice.mark.call", { class: toneOf(state), href: link("rollouts", keyOf(workload), { number }), title: text },
        h("strong", nameOf(workload)), h("span", sentence(text)))),
    all.length > maxCalls && h("a", { href: link("rollouts") }, `${all.length - maxCalls} more need a person`),
  ];
}

function reportedOnly() {
  const unread = model.connection.unread?.find((source) => source.kind === "Applications");
  if (unread?.why === "loading") return h("p.muted", "Reading Applications; until then the cells show what the operator reports.");
  const why = unread?.why === "forbidden" ? `You may not list Applications in ${unread.namespace}`
    : model.instances.some((instance) => instance.remote) ? "An Argo CD runs in another cluster"
    : model.instances.some((instance) => !instance.home && !instance.reason) && "You may not read the ArgoCDInstance";
  return why && h("p.muted", `${why}, so its cells show what the operator reports, which names up to 20 causes.`);
}

function toolbar(filter, labels) {
  const typed = (name, label, more) => h("label.field", label,
    h("input", { name, type: "search", value: filter[name], oninput: (event) => setParameter(name, event.target.value), ...more }));
  const known = new Set(model.clusters.flatMap((cluster) => Object.entries(cluster.labels ?? {}).map((pair) => pair.join("="))));
  return h("div.toolbar", { role: "search" },
    typed("search", "Search", { placeholder: "Cluster, app, version or reason" }),
    typed("labels", "Cluster labels", { placeholder: "env=prod, region!=eu", list: "labels", "aria-invalid": String(!labels) }),
    h("datalist", { id: "labels" }, [...known].sort().slice(0, 200).map((value) => h("option", { value }))),
    h("label.field", "WorkloadApp",
      h("select", { name: "workload", onchange: (event) => setParameter("workload", event.target.value) },
        h("option", { value: "", selected: !filter.workload }, "All"),
        model.workloads.map((one) => h("option", { value: keyOf(one), selected: keyOf(one) === filter.workload }, nameOf(one))))),
    h("label.switch",
      h("input", { name: "problems", type: "checkbox", checked: Boolean(filter.problems),
        onchange: (event) => setParameter("problems", event.target.checked && "only") }),
      "Only problems"),
    !labels && notice("bad", "The labels are ignored. Write key=value, key!=value, key or !key, with commas between."));
}

// parseSelector returns a test of a cluster's labels for each term, or null if one cannot be read.
function parseSelector(text) {
  const terms = text.split(",").map((term) => term.trim()).filter(Boolean)
    .map((term) => term.match(/^(!?)([\w./-]+)\s*(?:(!=|==?)\s*([\w.-]*))?$/));
  if (terms.some((term) => !term || (term[1] && term[3]))) return null;
  return terms.map(([, not, key, operator, value]) => (labels) =>
    operator ? (labels[key] === value) !== (operator === "!=") : Object.hasOwn(labels, key) !== Boolean(not));
}

// narrow keeps each cluster and each app that has a cell which passes the filter.
function narrow(filter, labels) {
  const wanted = filter.search.toLowerCase().split(/\s+/).filter(Boolean);
  const matches = (...texts) => wanted.every((word) => texts.some((text) => text?.toLowerCase().includes(word)));
  const workloads = model.workloads.filter((workload) => !filter.workload || keyOf(workload) === filter.workload);
  const apps = new Map(workloads.map((workload) => [keyOf(workload), new Set()]));
  const rows = model.clusters.filter((cluster) => {
    if (!labels.every((test) => test(cluster.labels ?? {}))) return false;
    const name = nameOf(cluster);
    let shown = !filter.workload && matches(name) && (!filter.problems || cluster.state !== "Ready");
    for (const [workload, targets] of Object.entries(cluster.targets).filter(([key]) => apps.has(key))) {
      for (const target of targets) {
        if (filter.problems && !isProblem(target)) continue;
        if (!matches(name, workload.split("/")[1], target.app, target.revision, target.stage, target.reason)) continue;
        apps.get(workload).add(target.app);
        shown = true;
      }
    }
    return shown;
  });
  const columns = workloads.map((workload) => ({ workload, apps: [...apps.get(keyOf(workload))].sort() }));
  return { rows, columns: columns.filter((column) => column.apps.length) };
}

// tally is also the legend.
function tally(rows, columns) {
  const targets = rows.flatMap((cluster) => columns.flatMap(({ workload, apps }) =>
    (cluster.targets[keyOf(workload)] ?? []).filter((target) => apps.includes(target.app))));
  const entry = (tone, label, test) => {
    const number = targets.filter(test).length;
    return number > 0 && h("li.mark", { class: tone }, `${number.toLocaleString("en")} ${label}`);
  };
  return h("ul.tally",
    h("li", `${count(targets.length, "app")} on ${count(rows.length, "cluster")}`),
    ["Ready", "Waiting", "Stalled", "Unknown"].map((state) =>
      entry(healthTone({ state }), health({ state }), (target) => target.state === state)),
    entry("behind", "behind", (target) => target.behind),
    entry("held", "held", (target) => target.held));
}

function noMatch(filter) {
  const clear = h("a", { href: link("fleet") }, "Show everything");
  return filter.problems && !filter.search && !filter.labels
    ? empty("No problems", "Every app is healthy, and none is held or left behind. ", clear)
    : empty("Nothing matches", "No cluster has an app that passes these filters. ", clear);
}
