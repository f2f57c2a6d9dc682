// Every WorkloadApp's rollouts in brief, and one WorkloadApp's in full.

import { offer, readOnly } from "./actions.js";
import { h } from "./dom.js";
import { current, find, keyOf, model, nameOf, needsPerson, newest } from "./model.js";
import { pipeline } from "./pipeline.js";
import { planSection } from "./plan.js";
import { plots } from "./plot.js";
import { link } from "./route.js";
import { ago, badge, empty, notice, nothing, refusal, sentence, table, toneOf, words } from "./widgets.js";

const onItsWay = ["Pending", "Waiting", "Progressing", "Halted"];

export function rolloutsView({ key, parameters }) {
  const blank = refusal("WorkloadApps", "WorkloadRollouts") || (!model.workloads.length && nothing("WorkloadApp"));
  if (blank) return [h("h1.hidden", "Rollouts"), blank];
  if (!key) return [h("h1", "Rollouts"), overview()];
  const workload = find("workload", key);
  if (!workload) return [empty(`There is no WorkloadApp ${key}`, h("a", { href: link("rollouts") }, "See those that there are"))];
  const number = Number(parameters.get("number"));
  const rollout = workload.rollouts.find((one) => one.number === number) ?? current(workload);
  return [
    heading(workload),
    h("div.calls", remarks(workload, rollout),
      number > 0 && rollout?.number !== number && notice("past", `Rollout ${number} is no longer kept.`)),
    rollout ? rolloutSection(workload, rollout) : empty("It has no rollout yet", sentence(workload.message)),
    rollout && history(workload, rollout),
  ];
}

function overview() {
  const urgency = (workload) => ({ Stalled: 0, Waiting: 1, Undone: 2 })[needsPerson(workload)?.state] ?? 3;
  return h("ul.cards", model.workloads.toSorted((a, b) => urgency(a) - urgency(b)).map((workload) => {
    const rollout = current(workload);
    return h("li.card", { key: keyOf(workload) },
      h("div.title",
        h("h2", h("a", { href: link("rollouts", keyOf(workload)) }, nameOf(workload))),
        rollout?.phase && badge(rollout.phase),
        workload.holds && h("span.badge.mark.held", "Held"),
        rollout && h("span.muted.clip", `Rollout ${rollout.number} `, change(rollout)),
        h("span.muted.end", ago(rollout?.recordedAt))),
      h("ol.steps", (rollout?.stages ?? []).map((stage) =>
        h("li.mark", { class: toneOf(stage.phase) }, h("strong", stage.name), ` ${words(stage.phase)}`))),
      workload.state !== "Ready" && h("p.reason", sentence(workload.message)));
  }));
}

const causes = { SpecChange: "The spec changed", SourceChange: "A new revision", ClusterChange: "Clusters changed" };

const change = (rollout) => [rollout.revision && h("code", rollout.revision), " ", rollout.subject || causes[rollout.cause]];

const subjectOf = (workload, more) => ({ namespace: workload.namespace, workload: workload.name, ...more });

function heading(workload) {
  const subject = subjectOf(workload);
  const held = workload.holds?.some((hold) => !hold.app && !hold.cluster);
  const undoable = workload.rollouts.filter((rollout) => rollout.phase !== "Undone").length > 1;
  return h("div.title",
    h("h1", nameOf(workload)),
    badge(toneOf(workload.reason) === "unknown" ? workload.state : workload.reason, sentence(words(workload.reason || workload.state))),
    h("a", { href: link("fleet", "", { workload: keyOf(workload) }) }, "See its apps"),
    h("div.buttons.end",
      undoable && offer("undo", subject, "Undo…",
        { title: `Undo the latest change of ${workload.name}`, emphasis: newest(workload, "Halted") && "primary" }),
      !held && offer("hold", subject, "Hold…", { title: `Hold all of ${workload.name}` }),
      readOnly(subject, "WorkloadApp")));
}

function remarks(workload, shown) {
  const covered = ({ app, cluster }) => `${app || "every app"} on ${cluster || "every cluster"}`;
  const holds = new Map();
  for (const hold of workload.holds ?? []) holds.set(covered(hold), [...(holds.get(covered(hold)) ?? []), hold]);
  // The section on a rollout says the same.
  const told = shown && onItsWay.includes(shown.phase) && workload.message?.includes(`rollout ${shown.number} `);
  return [
    workload.state !== "Ready" && !told && notice(toneOf(needsPerson(workload)?.state ?? "Waiting"), sentence(workload.message)),
    [...holds].map(([what, those]) => h("div.notice.mark.held",
      h("span", `${sentence(what)} is ${those.map((hold) => hold.text).join("; ")}`),
      offer("release", subjectOf(workload, { app: those[0].app, cluster: those[0].cluster }), "Release…",
        { title: `Release ${what}` }))),
    (workload.warnings ?? []).slice(0, 3).map(({ app, cluster, message }) =>
      notice("unknown", [app, cluster].filter(Boolean).join(" on "), app || cluster ? ": " : "", message)),
  ];
}

function rolloutSection(workload, rollout) {
  const { number, phase } = rollout;
  const subject = subjectOf(workload, { number });
  const others = (workload.approvals ?? []).filter((approval) => approval.number !== number);
  return h("section.card", { "aria-labelledby": "rollout-title" },
    h("div.title",
      h("h2", { id: "rollout-title" }, `Rollout ${number}`), phase && badge(phase),
      h("span.muted", ago(rollout.recordedAt)),
      h("div.buttons.end",
        phase === "Pending" && offer("approve", subject, "Approve…", { title: `Approve rollout ${number}`, emphasis: "primary" }),
        ["Halted", "Undone"].includes(phase) && offer("retry", subject, "Retry…", { title: `Retry rollout ${number}` }),
        onItsWay.includes(phase) &&
          offer("promote", subject, "Promote…", { title: `Send rollout ${number} past all its gates` }))),
    h("p.change", change(rollout)),
    h("ul.revisions.muted", (rollout.revisions ?? []).map(({ repoURL, chart, targetRevision, revision }) =>
      h("li", `${repoURL} ${chart ?? ""} ${targetRevision ?? "HEAD"} is `, h("code", revision)))),
    rollout.message && notice(toneOf(phase), sentence(rollout.message)),
    others.map((other) => notice("wait",
      h("a", { href: link("rollouts", keyOf(workload), { number: other.number }) }, `Rollout ${other.number}`),
      ` waits for approval${other.stage ? ` for stage ${other.stage}` : ""}.`)),
    pipeline(workload, rollout),
    plots(workload, rollout),
    onItsWay.includes(phase) && planSection(subject));
}

const pastTenses = { Approve: "Approved", Undo: "Undone", Retry: "Retried", Promote: "Promoted" };

function decision({ action, automatic, stage, by, verified, reason, at }) {
  const who = automatic ? " automatically" : by ? ` by ${by}${verified ? "" : " (unverified)"}` : "";
  return h("div", pastTenses[action], stage && !automatic && ` for ${stage}`, who, " ", ago(at), reason && `: ${reason}`);
}

function history(workload, shown) {
  const latest = workload.rollouts.findLast((rollout) => rollout.phase !== "Undone");
  const rows = workload.rollouts.toReversed().map((rollout) => {
    const { number, phase } = rollout;
    return h("tr", { key: String(number), "aria-current": rollout === shown && "true" },
      h("th", { scope: "row" }, h("a", { href: link("rollouts", keyOf(workload), { number }) }, `Rollout ${number}`)),
      h("td", phase && badge(phase)),
      h("td.wide", change(rollout)),
      h("td", ago(rollout.recordedAt)),
      h("td.wide", (rollout.decisions ?? []).map(decision)),
      h("td", phase === "Complete" && rollout !== latest &&
        offer("undo", subjectOf(workload, { number }), "Go back to it…", { title: `Go back to rollout ${number}` })));
  });
  return h("section", h("h2", "History"),
    table("History", ["Number", "Phase", "Change", "Recorded", "Decisions", h("span.hidden", "Actions")], rows));
}
