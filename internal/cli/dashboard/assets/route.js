// All that a view shows is in its address: #/VIEW/NAMESPACE/NAME?PARAMETERS.

import { redraw } from "./dom.js";

export function route() {
  const [path, query] = location.hash.replace(/^#\/?/, "").split(/\?(.*)/);
  const [view, ...rest] = path.split("/");
  return { view: view || "fleet", key: rest.join("/"), parameters: new URLSearchParams(query) };
}

export function link(view, key, parameters = {}) {
  const query = String(new URLSearchParams(Object.entries(parameters).filter(([, value]) => value)));
  return `#/${view}${key ? `/${key}` : ""}${query ? `?${query}` : ""}`;
}

// setParameter adds no entry to the browser's history, which each keystroke of a search would fill.
export function setParameter(name, value) {
  const { view, key, parameters } = route();
  history.replaceState(null, "", link(view, key, { ...Object.fromEntries(parameters), [name]: value }));
  redraw();
}
