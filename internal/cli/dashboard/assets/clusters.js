// Instances and clusters in brief, and one cluster with all that runs there.

import { offer, readOnly } from "./actions.js";
import { h, lazy } from "./dom.js";
import { find, isProblem, keyOf, model, nameOf, targetsOn } from "./model.js";
import { link } from "./route.js";
import { external, webAddress } from "./target.js";
import {
  age, ago, badge, count, empty, facts, healthBadge, notice, nothing, refusal, sentence, table, timeLeft, toneOf, words,
} from "./widgets.js";

// agesLast is how long the ages in a row stand before they are worked out again.
const agesLast = 10_000;

export function clustersView({ key }) {
  const blank = refusal("ManagedClusters");
  if (blank) return [h("h1.hidden", "Clusters"), blank];
  if (key) return clusterPage(key);
  const tick = Math.floor(Date.now() / agesLast);
  return [
    h("h1", "Clusters"),
    h("section", h("h2", "Argo CD instances"), model.instances.length
      ? table("Instances", ["Instance", "State", "Version", "Runs", "Clusters", "Address"], model.instances.map(instanceRow))
      : nothing("ArgoCDInstance")),
    h("section", h("h2", "Managed clusters"), model.clusters.length
      ? table("Clusters", ["Cluster", "State", "Reachable", "Kubernetes", "Credential", "Apps", "Labels"],
        model.clusters.map((cluster) => lazy("tr", keyOf(cluster), [cluster, tick], () => clusterRow(cluster))))
      : nothing("ManagedCluster")),
  ];
}

const state = (resource) => badge(resource.state, sentence(words(resource.reason || resource.state)));

const trouble = (resource) => resource.state !== "Ready" && h("small.block.reason", sentence(resource.message));

function instanceRow(instance) {
  const url = webAddress(instance.url);
  const [, warning] = instance.message?.split(/; (?=warning: )(.*)/) ?? [];
  return h("tr", { key: keyOf(instance) },
    h("th", { scope: "row" }, nameOf(instance)),
    h("td.wide", state(instance), trouble(instance), warning && h("small.block.reason", sentence(warning))),
    h("td", instance.version),
    h("td", instance.home && (instance.remote ? "In another cluster" : "In this cluster")),
    h("td", model.clusters.filter((cluster) => cluster.instance === keyOf(instance)).length),
    h("td", url && external(url.href, url.host)));
}

function reachability({ reachableSince, unreachableSince }) {
  if (unreachableSince) return h("span.mark.bad", "No, for ", age(unreachableSince));
  return reachableSince ? h("span.mark.good", "Yes") : h("span.mark.unknown", "Not known");
}

function credential({ instance, credential: { issuedAt, expiresAt } = {} }) {
  if (!issuedAt) return instance ? "None stored" : "Not known";
  if (Date.parse(expiresAt) < Date.now()) return h("span.mark.bad", "Expired ", ago(expiresAt));
  return [age(issuedAt), " old", expiresAt && [", ", timeLeft(expiresAt), " left"]];
}

const labels = (cluster) => Object.entries(cluster.labels ?? {}).map((pair) =>
  [h("a.label", { href: link("fleet", "", { labels: pair.join("=") }) }, pair.join("=")), " "]);

function clusterRow(cluster) {
  const targets = targetsOn(cluster);
  const problems = targets.filter(isProblem).length;
  return h("tr",
    h("th", { scope: "row" }, h("a", { href: link("clusters", keyOf(cluster)) }, nameOf(cluster))),
    h("td.wide", state(cluster), " ", cluster.holds && h("span.badge.mark.held", "Held"), trouble(cluster)),
    h("td", reachability(cluster)),
    h("td", cluster.version ?? "–"),
    h("td", credential(cluster)),
    h("td", targets.length, problems > 0 && [", ", h("strong", count(problems, "problem"))]),
    h("td.wide", labels(cluster)));
}

function clusterPage(key) {
  const cluster = find("cluster", key);
  if (!cluster) return [empty(`There is no cluster ${key}`, h("a", { href: link("clusters") }, "See those that there are"))];
  const subject = { namespace: cluster.namespace, cluster: cluster.name };
  const rows = Object.entries(cluster.targets).flatMap(([workload, targets]) =>
    targets.map((target) => targetRow(cluster, find("workload", workload), target)));
  return [
    h("div.title", h("h1", nameOf(cluster)), state(cluster),
      cluster.instance && h("div.buttons.end",
        cluster.holds ? offer("release", subject, "Release…", { title: `Release cluster ${cluster.name}` })
          : offer("hold", subject, "Hold…", { title: `Hold every app on ${cluster.name}` }),
        readOnly(subject, "ManagedCluster"))),
    h("div.calls",
      cluster.state !== "Ready" && notice(toneOf(cluster.state), sentence(cluster.message)),
      (cluster.holds ?? []).map((hold) => notice("held", sentence(hold.text)))),
    h("section.card", facts({
      Reachable: reachability(cluster),
      Address: cluster.server && h("code", cluster.server),
      Kubernetes: cluster.version,
      Credential: credential(cluster),
      Instance: cluster.instance,
      Labels: cluster.labels && labels(cluster),
    })),
    h("section", h("h2", "What runs here"), rows.length
      ? table("Apps", ["App", "WorkloadApp", "Stage", "Health", "Version", "Remarks"], rows)
      : empty("Nothing", "No WorkloadApp that you can see selects this cluster. Check its labels against their spec.clusters.")),
  ];
}

function targetRow(cluster, workload, target) {
  const address = `${keyOf(workload)}/${target.app}/${keyOf(cluster)}`;
  return h("tr", { key: address },
    h("th", { scope: "row" }, h("a", { href: link("clusters", keyOf(cluster), { target: address }) }, target.app)),
    h("td", h("a", { href: link("rollouts", keyOf(workload)) }, nameOf(workload))),
    h("td", target.stage),
    h("td", healthBadge(target)),
    h("td", h("code", target.revision), target.rollout && h("span.muted", ` #${target.rollout}`)),
    h("td.wide", [target.message, target.behind, target.held].filter(Boolean).map((text) => h("div.reason", sentence(text)))));
}
