// One app on one cluster: why it is as it is, and the way on to its rollout or to Argo CD.

import { offer, readOnly } from "./actions.js";
import { h } from "./dom.js";
import { find, keyOf, nameOf } from "./model.js";
import { link, setParameter } from "./route.js";
import { badge, facts, healthBadge, healthTone, notice, sentence, words } from "./widgets.js";

function close(event) {
  event.preventDefault();
  setParameter("target", "");
}

// targetDialog takes NAMESPACE/WORKLOADAPP/APP/NAMESPACE/CLUSTER.
export function targetDialog(address) {
  if (!address) return null;
  const [namespace, name, app, ...clusterKey] = address.split("/");
  const workload = find("workload", `${namespace}/${name}`);
  const cluster = find("cluster", clusterKey.join("/"));
  const target = workload && cluster?.targets[keyOf(workload)]?.find((one) => one.app === app);
  const outside = (event) => event.target === event.currentTarget && close(event);
  return h("dialog.drawer", { key: "target", "aria-labelledby": "target-title", oncancel: close, onclick: outside },
    h("div",
      h("div.title", h("h2", { id: "target-title" }, `${app} on ${clusterKey[1]}`), h("button", { onclick: close }, "Close")),
      target ? details(workload, cluster, target) : h("p", "This app is not on this cluster any more, or you may not see it.")));
}

function details(workload, cluster, target) {
  const rollout = workload.rollouts.find((one) => one.number === target.rollout);
  const subject = {
    namespace: workload.namespace, workload: workload.name, app: target.app, cluster: nameOf(cluster, workload.namespace),
  };
  const ownHold = workload.holds?.some((hold) => hold.app === subject.app && hold.cluster === subject.cluster);
  const place = `${target.app} on ${cluster.name}`;
  return [
    h("p", healthBadge(target)),
    target.message && notice(target.state === "Ready" ? "wait" : healthTone(target),
      target.reason && h("strong", sentence(words(target.reason))), h("span.reason", sentence(target.message))),
    target.behind && notice("behind", sentence(target.behind)),
    target.held && notice("held", sentence(target.held)),
    facts({
      Version: target.revision && h("code", target.revision),
      "Last changed by": target.rollout && [
        h("a", { href: link("rollouts", keyOf(workload), { number: target.rollout }) }, `Rollout ${target.rollout}`),
        " ", rollout?.phase && badge(rollout.phase),
      ],
      Commit: rollout?.subject,
      WorkloadApp: h("a", { href: link("rollouts", keyOf(workload)) }, nameOf(workload)),
      Cluster: h("a", { href: link("clusters", keyOf(cluster)) }, nameOf(cluster)),
      Stage: target.stage || (cluster.instance && "None: the cluster is drained or no longer selected, or a deletion is under way"),
      Application: target.application && h("code", target.application),
    }),
    argoCDLink(find("instance", workload.instance), workload, cluster, target),
    h("div.buttons.start",
      rollout?.phase === "Halted" && offer("undo", { namespace: workload.namespace, workload: workload.name }, "Undo…",
        { title: `Undo the latest change of ${workload.name}`, emphasis: "primary" }),
      ownHold ? offer("release", subject, "Release…", { title: `Release ${place}` })
        : offer("hold", subject, "Hold…", { title: `Hold ${place}` }),
      readOnly(subject, "WorkloadApp")),
  ];
}

// webAddress returns nothing for a URL that a click would do more with than to open a page.
export function webAddress(text) {
  return URL.canParse(text) && /^https?:$/.test(new URL(text).protocol) ? new URL(text) : null;
}

export const external = (url, label) => h("a", { href: url, target: "_blank", rel: "noreferrer" }, label, " ↗");

// argoCDLink finds the Application by its labels if the user may not read its name here.
function argoCDLink(instance, workload, cluster, target) {
  const base = webAddress(instance?.url);
  if (!base) return null;
  const labels = { workload: workload.name, app: target.app, cluster: cluster.name };
  const selector = Object.entries(labels).map(([key, value]) => encodeURIComponent(`argofleet.io/${key}=${value}`));
  const path = target.application
    ? `/${encodeURIComponent(instance.home)}/${encodeURIComponent(target.application)}`
    : `?labels=${encodeURIComponent(selector.join(","))}`;
  return h("p", external(`${base.origin}${base.pathname.replace(/\/$/, "")}/applications${path}`, "Open in Argo CD"),
    base.hostname.endsWith(".svc") &&
      h("small.muted.block", "This address works only inside the cluster. Give the instance spec.server.host."));
}
