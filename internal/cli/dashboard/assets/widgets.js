// The small pieces that every view uses.

import { h } from "./dom.js";
import { model } from "./model.js";

// Each tone has a shape as well as a colour, in style.css.
const tones = {
  good: ["Ready", "Complete", "Passed", "Proven", "Good"],
  bad: ["Stalled", "Halted", "Failed", "Bad"],
  busy: ["Progressing", "Soaking", "Checking"],
  wait: ["Waiting", "Pending"],
  later: ["Later"],
  back: ["Undone"],
  past: ["Superseded", "Skipped", "Empty"],
};

export const toneOf = (state) => Object.keys(tones).find((tone) => tones[tone].includes(state)) ?? "unknown";

export const badge = (state, label = state) => h("span.badge.mark", { class: toneOf(state) }, label);

// words turns ImagePullFailed into "image pull failed".
export const words = (name) => name.replace(/(?<=[a-z])[A-Z]/g, " $&").toLowerCase();

export const sentence = (text = "") => text.charAt(0).toUpperCase() + text.slice(1);

export const count = (number, noun) => `${number.toLocaleString("en")} ${noun}${number === 1 ? "" : "s"}`;

const healthWords = { Ready: "healthy", Stalled: "failed", Waiting: "not ready", Unknown: "unknown" };

export const health = (target) => healthWords[target.state];

export const healthTone = (target) => (target.state === "Waiting" ? "busy" : toneOf(target.state));

export const healthBadge = (target) => h("span.badge.mark", { class: healthTone(target) }, sentence(health(target)));

// span gives a length of time in its two largest units.
function span(milliseconds, units) {
  let left = Math.max(Math.round(milliseconds / 1000), 0);
  const all = Object.entries({ d: 86400, h: 3600, m: 60, s: 1 }).map(([unit, seconds]) => {
    const whole = Math.floor(left / seconds);
    left -= whole * seconds;
    return `${whole}${unit}`;
  });
  const first = all.findIndex((part) => !part.startsWith("0"));
  return first < 0 ? "0s" : all.slice(first, first + units).join(" ");
}

const moment = (at, text) => h("time", { datetime: at, title: new Date(at).toLocaleString() }, text);

export const age = (at) => moment(at, span(Date.now() - new Date(at), 1));

export const ago = (at) => at && [age(at), " ago"];

export const timeLeft = (until) => moment(until, span(new Date(until) - Date.now(), 2));

export const command = (text) => h("code.command", text);

export const empty = (title, ...advice) => h("section.empty", h("h2", title), h("p", advice));

export const notice = (tone, ...content) => h("p.notice.mark", { class: tone }, h("span", content));

// facts leaves out those that have no value.
export const facts = (entries) =>
  h("dl.facts", Object.entries(entries).map(([name, value]) => value && [h("dt", name), h("dd", value)]));

export const table = (label, headings, rows) =>
  h("div.scroll", { role: "region", "aria-label": label, tabindex: 0 },
    h("table", h("thead", h("tr", headings.map((text) => h("th", { scope: "col" }, text)))), h("tbody", rows)));

export const where = (namespace) => (namespace ? `in namespace ${namespace}` : "in all namespaces");

// refusal says what to do if a kind cannot be read where the dashboard looks.
export function refusal(...kinds) {
  const { unread = [], namespace } = model.connection;
  const one = kinds.flatMap((kind) => unread.filter((source) => source.kind === kind && source.namespace === namespace))[0];
  if (one?.why === "absent") {
    return empty("argofleet is not installed on this cluster",
      "Install it, or start the dashboard on another cluster with ", command("--context"), ".");
  }
  return one && empty(`You may not list ${one.kind} ${where(namespace)}`,
    "Ask an administrator for the role ", command("view"), " there, or start the dashboard in another namespace with ",
    command("-n"), ". This page fills in once you may.");
}

export const nothing = (kind) =>
  empty(`There is no ${kind} ${where(model.connection.namespace).replace("all namespaces", "any namespace")}`,
    "Apply one, and it appears here. To look elsewhere, start the dashboard with ",
    command("-n NAMESPACE"), " or ", command("-A"), ".");
