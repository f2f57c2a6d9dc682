// The grid itself: its rows by stage, its cells, and moving between those by keyboard.

import { h, lazy } from "./dom.js";
import { keyOf, model, nameOf } from "./model.js";
import { link, setParameter } from "./route.js";
import { count, health, healthTone, toneOf, words } from "./widgets.js";

// pageRows is how far Page Up and Page Down go.
const pageRows = 10;

// lastFocused is the cell that the Tab key comes back to.
let lastFocused = null;

export function grid(rows, columns) {
  const flat = columns.flatMap(({ workload, apps }) => apps.map((app) => [keyOf(workload), app]));
  const layout = flat.join(" ");
  return h("div.grid", {
    role: "grid", "aria-label": "Apps on each cluster", "--columns": flat.length, tabindex: 0,
    onfocus: enter, onkeydown: move, onclick: open,
  },
    h("div.head", { role: "rowgroup" },
      h("div.row", { role: "row" }, h("div.corner", { role: "columnheader" }), columns.map(({ workload, apps }) =>
        h("div.workload", { role: "columnheader", "aria-colspan": apps.length, "--span": apps.length },
          h("a", { href: link("rollouts", keyOf(workload)), tabindex: -1 }, nameOf(workload))))),
      h("div.row", { role: "row" }, h("div.corner", { role: "columnheader" }, "Cluster"),
        flat.map(([, app]) => h("div.app", { role: "columnheader", title: app }, app)))),
    byStage(rows, columns).map(({ title, detail, clusters }) =>
      h("div", { key: `${title} ${detail}`, role: "rowgroup" },
        h("div.stage", { role: "row" },
          h("div", { role: "rowheader" }, h("strong", title), ` ${detail}${count(clusters.length, "cluster")}`)),
        clusters.map((cluster) => lazy("div", keyOf(cluster), [cluster, layout], () => row(cluster, flat))))));
}

// byStage puts a cluster under its stage in the first WorkloadApp that has stages for it, since each has its own.
function byStage(rows, columns) {
  const left = new Set(rows);
  const staged = columns.map((column) => column.workload).filter((workload) => workload.stages?.length > 1);
  const groups = staged.flatMap((workload) => workload.stages.map(({ name }) => ({
    title: name,
    detail: `stage${model.workloads.length > 1 ? ` of ${nameOf(workload)}` : ""}, `,
    clusters: rows.filter((cluster) => cluster.targets[keyOf(workload)]?.[0].stage === name && left.delete(cluster)),
  })));
  groups.push({ title: staged.length ? "No stage" : "All", detail: "", clusters: [...left] });
  return groups.filter((group) => group.clusters.length);
}

function row(cluster, columns) {
  const trouble = cluster.state !== "Ready" && words(cluster.reason || cluster.state);
  return h("div.row", { role: "row" },
    h("div.cluster", { role: "rowheader" },
      h("a", { href: link("clusters", keyOf(cluster)), tabindex: -1, title: nameOf(cluster) }, nameOf(cluster)),
      trouble && h("small.mark", { class: toneOf(cluster.state) }, trouble)),
    columns.map(([workload, app]) => cell(cluster, workload, cluster.targets[workload]?.find((one) => one.app === app))));
}

function cell(cluster, workload, target) {
  if (!target) return h("div.cell.none", { role: "gridcell", tabindex: -1, "aria-label": "not on this cluster" });
  const remarks = [
    target.state !== "Ready" && health(target),
    target.held && "held",
    target.leftBehind ? "left behind" : target.behind && "behind",
  ].filter(Boolean);
  const number = target.rollout ? `#${target.rollout}` : "";
  return h("button.cell.mark", {
    role: "gridcell", tabindex: -1, "data-target": `${workload}/${target.app}/${keyOf(cluster)}`,
    class: `${healthTone(target)}${target.behind ? " lags" : ""}${target.leftBehind ? " left" : ""}`,
    "aria-label": [`${target.app} on ${cluster.name}`, target.revision, ...new Set([health(target), ...remarks])].join(", "),
  }, target.revision || "–", h("small", [number, ...remarks].filter(Boolean).join(" · ")));
}

function open(event) {
  const target = event.target.closest("[data-target]")?.dataset.target;
  if (target) setParameter("target", target);
}

const stops = (line) => [...line.querySelectorAll("[tabindex]")];

// enter makes the whole grid one stop for the Tab key.
function enter(event) {
  if (event.relatedTarget && event.target.contains(event.relatedTarget)) return;
  if (!event.target.matches(":focus-visible")) return;
  const first = event.target.querySelector(".cell") ?? event.target.querySelector(".cluster a");
  (lastFocused?.isConnected ? lastFocused : first)?.focus();
}

function move(event) {
  const lines = [...event.currentTarget.querySelectorAll(".row:has(> .cluster)")];
  const y = lines.indexOf(event.target.closest(".row"));
  const x = y < 0 ? 0 : stops(lines[y]).indexOf(event.target);
  const to = {
    ArrowLeft: [x - 1, y], ArrowRight: [x + 1, y], ArrowUp: [x, y - 1], ArrowDown: [x, y + 1],
    PageUp: [x, y - pageRows], PageDown: [x, y + pageRows],
    Home: [0, event.ctrlKey ? 0 : y], End: [Infinity, event.ctrlKey ? Infinity : y],
  }[event.key];
  // From the grid itself, Shift and Tab lead out of it.
  if (event.key === "Tab" && event.shiftKey) event.currentTarget.focus({ preventScroll: true });
  if (!to || event.altKey) return;
  event.preventDefault();
  const within = (list, index) => list[Math.min(Math.max(index, 0), list.length - 1)];
  lastFocused = within(stops(within(lines, to[1])), to[0]);
  lastFocused.focus();
}
