// What a rollout that waits would change in the clusters' own objects.

import { call } from "./api.js";
import { h, redraw } from "./dom.js";
import { ago, notice, sentence } from "./widgets.js";

// A plan has Argo CD render every app, so it is made only when asked for. plans holds each one by its rollout.
const plans = new Map();

async function make(key, subject) {
  if (plans.get(key)?.busy) return;
  plans.set(key, { busy: true });
  redraw();
  const plan = await call("plan", subject).catch((failure) => ({ failure: failure.message }));
  plans.set(key, { ...plan, at: new Date().toISOString() });
  redraw();
}

const lineClasses = { "+": "added", "-": "removed" };

export function planSection(subject) {
  const key = JSON.stringify(subject);
  const { busy, text, failure, at } = plans.get(key) ?? {};
  return h("section",
    h("div.title", h("h3", "Plan"),
      h("button", { onclick: () => make(key, subject) }, busy ? "Rendering…" : at ? "Plan again" : "Show what it would change"),
      text && h("span.muted", "Made ", ago(at))),
    h("div", { role: "status" }, failure && notice("bad", sentence(failure))),
    text && h("pre.plan", { tabindex: 0 },
      text.split("\n").map((line) => h("span", { class: lineClasses[line.trimStart()[0]] }, `${line}\n`))));
}
