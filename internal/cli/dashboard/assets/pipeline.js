// One rollout's way through the stages, with each gate's answer.

import { offer } from "./actions.js";
import { h } from "./dom.js";
import { ago, badge, count, sentence, timeLeft, toneOf, words } from "./widgets.js";

export const pipeline = (workload, rollout) =>
  h("ol.pipeline", { "aria-label": "Stages" }, (rollout.stages ?? []).map((stage) => stageCard(workload, rollout, stage)));

function stageCard(workload, rollout, stage) {
  const { name, phase, gates = [], changed = 0, changedClusters = [] } = stage;
  const subject = { namespace: workload.namespace, workload: workload.name, number: rollout.number, stage: name };
  const clusters = workload.stages?.find((one) => one.name === name)?.clusters;
  const open = ["Waiting", "Progressing", "Soaking", "Halted"].includes(phase) && rollout.phase !== "Undone";
  const waitsFor = (type) => gates.some((gate) => gate.type === type && ["Waiting", "Failed"].includes(gate.state));
  const reached = !waitsFor("EarlierStages") && rollout.phase !== "Pending";
  // Only the stage that the rollout has got to should catch the eye.
  const later = phase === "Waiting" && !reached;
  return h("li", { key: name, class: later ? "later" : toneOf(phase) },
    h("div.title", h("h3", name), later ? badge("Later") : badge(phase)),
    h("p.muted", { title: changedClusters.join(", ") },
      `Changes ${changed}${clusters === undefined ? "" : ` of ${count(clusters, "cluster")}`}`,
      stage.passedAt ? [" · passed ", ago(stage.passedAt)] : stage.startedAt && [" · began ", ago(stage.startedAt)]),
    h("ul.gates", gates.map((gate) => gateLine(gate, later))),
    open && h("div.buttons.start",
      waitsFor("Approval") && offer("approve", subject, "Approve…",
        { title: `Approve rollout ${rollout.number} for ${name}`, emphasis: reached && "primary" }),
      reached && offer("promote", subject, "Skip its gates…",
        { title: `Send rollout ${rollout.number} past the gates of ${name}` })));
}

function gateLine({ type, state, message, until }, later) {
  const clock = until && state === "Waiting" &&
    (type === "Window" ? ["opens in ", timeLeft(until)] : [timeLeft(until), " left"]);
  return h("li.mark", { class: toneOf(later && state !== "Passed" ? "Later" : state) },
    h("strong", sentence(words(type))), " ", h("span.answer", clock || (later && state === "Failed" ? "halted" : words(state))),
    message && !later && h("small.block", message));
}
