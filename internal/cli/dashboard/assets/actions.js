// Buttons that change something, and the dialog that each goes through.

import { call } from "./api.js";
import { h, redraw } from "./dom.js";
import { notice, sentence } from "./widgets.js";

// rightsLifetime is how long an answer about RBAC is believed.
const rightsLifetime = 15_000;
// maxReason is the limit of a RolloutDecision's spec.reason.
const maxReason = 512;

const rights = new Map();
// asking is the action that the dialog is about.
let asking = null;

// allowed returns the verbs that the user may use on a subject. It is undefined until the hub has said.
export function allowed({ namespace, workload, cluster }) {
  const subject = workload ? { namespace, workload } : { namespace, cluster };
  const key = JSON.stringify(subject);
  const known = rights.get(key) ?? { askedAt: 0 };
  if (Date.now() - known.askedAt > rightsLifetime) {
    rights.set(key, Object.assign(known, { askedAt: Date.now() }));
    call("rights", subject).then((verbs) => (known.verbs = verbs), () => (known.askedAt -= rightsLifetime - 2000))
      .then(redraw);
  }
  return known.verbs;
}

// offer is a button, if the user may do what it does.
export function offer(verb, subject, label, { title = label, emphasis } = {}) {
  return allowed(subject)?.includes(verb) &&
    h("button", { key: label, class: emphasis, onclick: () => ask({ ...subject, verb }, title) }, label);
}

export const readOnly = (subject, kind) =>
  allowed(subject)?.length === 0 && h("span.muted", `You may only look. Acting needs the right to patch this ${kind}.`);

function ask(action, title) {
  asking = { action, title, reason: "" };
  send(asking);
}

// send does nothing but fetch the effect, unless that is the one that the user has seen and agreed to.
async function send(question) {
  Object.assign(question, { busy: true, failure: null });
  redraw();
  try {
    const { done, text } = await call("action", { ...question.action, reason: question.reason, agreed: question.effect });
    Object.assign(question, done ? { answer: text } : { changed: Boolean(question.effect), effect: text });
  } catch (failure) {
    question.failure = failure.message;
  }
  question.busy = false;
  redraw();
}

function close(event) {
  event.preventDefault();
  asking = null;
  redraw();
}

export function actionDialog() {
  if (!asking) return null;
  const { action, title, effect, answer, busy, changed, failure } = asking;
  const confirm = (event) => {
    event.preventDefault();
    if (effect && !busy && !answer) send(asking);
  };
  return h("dialog.question", { key: "action", "aria-labelledby": "action-title", oncancel: close },
    h("form", { onsubmit: confirm },
      h("h2", { id: "action-title" }, answer ? title : `${title}?`),
      h("div", { role: "status" },
        changed && !answer && notice("wait", "The fleet changed meanwhile, so nothing was done. This is the effect now."),
        effect ? effectOf(effect) : !failure && h("p.muted", "Working out what would change…"),
        answer && notice("good", answer),
        failure && notice("bad", sentence(failure))),
      !answer && reasonField(),
      h("div.buttons",
        h("button", { type: "button", onclick: close }, answer ? "Close" : "Cancel"),
        effect && !answer &&
          h("button.primary", { type: "submit", "aria-disabled": String(busy) }, busy ? "Working…" : sentence(action.verb)))));
}

// effectOf shows the lines that a command indents as a list.
const effectOf = (text) =>
  h("div.effect", text.split("\n").map((line) => h("p", { class: line.startsWith(" ") && "item" }, line)));

const reasonField = () =>
  h("label.field", "Reason",
    h("input", {
      name: "reason", value: asking.reason, maxlength: maxReason, autofocus: true, autocomplete: "off",
      placeholder: "For those who come after you", oninput: (event) => (asking.reason = event.target.value),
    }));
