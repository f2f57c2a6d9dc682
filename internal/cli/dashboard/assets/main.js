// The frame of the page: its views, and whether what they show is current.

import { actionDialog } from "./actions.js";
import { follow, signIn } from "./api.js";
import { clustersView } from "./clusters.js";
import { h, mount, redraw } from "./dom.js";
import { fleetView } from "./fleet.js";
import { model, needsPerson, update } from "./model.js";
import { rolloutsView } from "./rollouts.js";
import { link, route } from "./route.js";
import { targetDialog } from "./target.js";
import { ago, command, empty, notice, sentence, where } from "./widgets.js";

const views = new Map([["fleet", fleetView], ["rollouts", rolloutsView], ["clusters", clustersView]]);

// broken says why the plugin that serves the page cannot be heard, while it cannot.
let broken = null;

function page() {
  const place = route();
  const { loaded, lost } = model.connection ?? {};
  document.title = [place.key.split("/")[1], sentence(place.view), "argofleet"].filter(Boolean).join(" · ");
  return [
    header(place.view),
    h("div.alert", { role: "alert" }, trouble()),
    h("main", { key: `${place.view}/${place.key}`, class: `${place.view} ${broken || lost ? "stale" : ""}`, tabindex: -1 },
      loaded ? (views.get(place.view) ?? unknownView)(place) : !broken && !lost && empty("Reading the fleet…")),
    loaded && targetDialog(place.parameters.get("target")),
    actionDialog(),
  ];
}

const unknownView = () => [empty("There is no such view", h("a", { href: link("fleet") }, "See the fleet"))];

function header(shown) {
  const { server, namespace, lost } = model.connection ?? {};
  const calls = model.workloads.filter(needsPerson).length;
  return h("header",
    h("span.brand", h("img", { src: "icon.svg", alt: "" }), "argofleet"),
    h("nav", { "aria-label": "Views" }, [...views.keys()].map((view) =>
      h("a", { href: link(view), "aria-current": view === shown && "page" }, sentence(view),
        view === "rollouts" && calls > 0 && h("span.count", calls, h("span.hidden", " need a person"))))),
    server && h("span.muted.end.clip.hub", `${server.replace(/^https:\/\//, "")}, ${where(namespace)}`),
    h("span.badge.mark.live", { class: broken || lost ? "bad" : server ? "good" : "wait" },
      broken || lost ? "Not live" : server ? "Live" : "Connecting"));
}

function trouble() {
  const { loaded, lost, lostAt } = model.connection ?? {};
  const stale = loaded ? " What you see may be out of date." : "";
  if (broken === "signed-out") {
    return notice("bad", h("strong", "This page needs the dashboard's token. "), "Open the address that ",
      command("kubectl argofleet dashboard"), " printed. Each run has a new one.", stale);
  }
  if (broken) {
    return notice("bad", h("strong", "The dashboard has stopped. "), "Run ", command("kubectl argofleet dashboard"),
      " again.", stale);
  }
  // The time is not read out each second.
  return lost && notice("bad", h("strong", "The connection to the hub was lost"), h("span", { "aria-hidden": "true" }, " ", ago(lostAt)),
    ".", stale, " It is tried again every few seconds.", h("small.block", lost));
}

window.onhashchange = async () => {
  await signIn();
  redraw();
  // A link that led here is gone with its view, and has taken the focus along.
  queueMicrotask(() => document.activeElement === document.body && document.querySelector("main").focus());
};

await signIn();
mount(page);
// Ages and countdowns go on between changes. The grid has none.
setInterval(() => (route().view !== "fleet" || model.connection?.lost || route().parameters.has("target")) && redraw(), 1000);
follow(
  (changes, whole) => {
    broken = null;
    update(changes, whole);
    redraw();
  },
  (why) => {
    broken = why;
    redraw();
  },
);
