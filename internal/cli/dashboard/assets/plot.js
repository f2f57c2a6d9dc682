// Each check's measurements: the worst changed cluster, beside the clusters that the rollout has not reached.

import { h } from "./dom.js";
import { badge, count } from "./widgets.js";

const box = { width: 440, height: 176, left: 52, right: 428, top: 12, bottom: 144 };

export function plots(workload, rollout) {
  const figures = (rollout.stages ?? []).flatMap((stage) => (stage.checks ?? []).map((check) =>
    figure(stage.name, check, workload.stages?.find((one) => one.name === stage.name)?.limits?.[check.name] ?? {})));
  return figures.length > 0 && h("section", h("h3", "Checks"), h("div.plots", figures));
}

// numeric is undefined for no data, and for an answer such as "HTTP 503".
const numeric = (text) => (text && Number.isFinite(Number(text)) ? Number(text) : undefined);

const short = (value) => String(Number(value.toPrecision(3)));

const clock = (at) => new Date(at).toLocaleTimeString([], { hourCycle: "h23" });

function figure(stage, { name, state, message, failures = 0, measurements = [] }, limits) {
  const points = measurements.map((one) => ({
    ...one, text: one.value, at: Date.parse(one.at), value: numeric(one.value), baseline: numeric(one.baseline),
  }));
  const bounds = Object.entries({ max: numeric(limits.max), min: numeric(limits.min) }).filter(([, at]) => at !== undefined);
  const has = (verdict) => points.some((point) => point.verdict === verdict);
  const compared = points.findLast((point) => point.baseline !== undefined);
  return h("figure", { key: `${stage} ${name}` },
    h("figcaption",
      h("div.title", h("strong", name), h("span.muted", `in ${stage}`), badge(state),
        failures > 0 && h("span.muted", count(failures, "bad measurement"))),
      h("small.block", message)),
    points.length > 0 && chart(name, points, bounds),
    h("ul.legend",
      h("li.changed", "Worst changed cluster"),
      compared && h("li.control", compared.unchanged ? `Median of ${count(compared.unchanged, "unchanged cluster")}` : "Itself, before"),
      bounds.length > 0 && h("li.limit", "Limit"),
      has("Bad") && h("li.mark.bad", "Bad"),
      has("NoData") && h("li.mark.later", "No data")));
}

function chart(name, points, bounds) {
  const values = [0, ...points.flatMap((point) => [point.value, point.baseline]), ...bounds.map(([, at]) => at)]
    .filter((value) => value !== undefined);
  const [low, high] = [Math.min(...values), Math.max(...values)];
  const [first, last] = [points[0].at, points.at(-1).at];
  const x = (at) => (last === first ? box.right : box.left + 8 + ((at - first) / (last - first)) * (box.right - box.left - 8));
  const y = (value) => box.bottom - ((value - low) / (high - low || 1)) * (box.bottom - box.top);
  const across = (kind, value) => h("line", { class: kind, x1: box.left, x2: box.right, y1: y(value), y2: y(value) });
  const label = (left, top, anchor, text) => h("text", { x: left, y: top, "text-anchor": anchor }, text);
  const told = points.map((point) => `${point.text || "no data"}${point.verdict === "Bad" ? " (bad)" : ""}`).join(", ");
  return h("svg", { viewBox: `0 0 ${box.width} ${box.height}`, role: "img", "aria-label": `${name}, oldest first: ${told}` },
    [...new Set([low, (low + high) / 2, high])].map((value) =>
      [across("rule", value), label(box.left - 6, y(value) + 4, "end", short(value))]),
    bounds.map(([kind, value]) => [across("limit", value), label(box.left + 4, y(value) + (y(value) < 24 ? 13 : -4), "start", `${kind} ${short(value)}`)]),
    last > first && label(box.left, box.height - 6, "start", clock(first)),
    label(box.right, box.height - 6, "end", clock(last)),
    h("path.control", { d: trace(points, (point) => point.baseline, x, y) }),
    h("path.changed", { d: trace(points, (point) => point.value, x, y) }),
    // One that has no number lies below the axis, where it cannot be taken for zero.
    points.map((point) => marker(point, x(point.at), point.value === undefined ? box.bottom + 9 : y(point.value))));
}

// trace breaks the line where there is no value.
const trace = (points, valueOf, x, y) => points.map((point, i) => {
  if (valueOf(point) === undefined) return "";
  const place = `${x(point.at)},${y(valueOf(point))}`;
  return i > 0 && valueOf(points[i - 1]) !== undefined ? `L${place}` : `M${place}m-4,0h4`;
}).join("");

function marker({ verdict }, cx, cy) {
  if (verdict === "Bad") return h("path.cross", { d: `M${cx - 4},${cy - 4}l8,8m0,-8l-8,8` });
  return h("circle", { class: verdict === "NoData" ? "gap" : "dot", cx, cy, r: 3 });
}
