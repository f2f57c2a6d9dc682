// Views are plain descriptions of elements. Drawing one changes only what differs, so focus and scrolling stay.
// A string only ever becomes a text node or an attribute's value.

const svgTags = new Set(["svg", "g", "line", "polyline", "circle", "path", "text"]);
// These hold what the user typed or chose, which the attribute does not.
const liveProperties = new Set(["value", "checked", "selected"]);

// h describes an element: "tag.class.class", then attributes if any, then children.
export function h(selector, ...rest) {
  const [tag, ...classes] = selector.split(".");
  const given = rest[0]?.constructor === Object && !rest[0].tag ? rest.shift() : {};
  const { key, ...attributes } = given;
  attributes.class = [...classes, given.class].filter(Boolean).join(" ") || null;
  return { tag, key, attributes, children: rest.flat(Infinity) };
}

// lazy is an element that is described again only once one of its inputs is another object.
export function lazy(tag, key, inputs, describe) {
  return { tag, key, inputs, describe };
}

// draw makes an element's children look like the views. One that is false or absent keeps its place.
export function draw(parent, views) {
  const wanted = new Set(views.map((view) => view?.key));
  const byKey = new Map();
  for (const node of [...parent.childNodes].filter((child) => child.view?.key)) {
    wanted.has(node.view.key) ? byKey.set(node.view.key, node) : node.remove();
  }
  let next = parent.firstChild;
  for (const view of views) {
    const old = view?.key ? byKey.get(view.key) : next && !next.view?.key ? next : null;
    byKey.delete(view?.key);
    const node = view?.tag ? element(old, view) : text(old, view);
    if (old && old === next) next = next.nextSibling;
    else if (old) parent.insertBefore(old, next);
    if (!old) parent.insertBefore(node, next);
    else if (node !== old) old.replaceWith(node);
  }
  while (next) {
    const surplus = next;
    next = next.nextSibling;
    surplus.remove();
  }
}

function text(old, value) {
  const data = value || value === 0 ? String(value) : "";
  if (old?.nodeType !== Node.TEXT_NODE) return document.createTextNode(data);
  if (old.data !== data) old.data = data;
  return old;
}

function element(old, given) {
  const before = old?.view?.tag === given.tag ? old.view : null;
  if (given.inputs?.every((input, i) => input === before?.inputs?.[i])) return old;
  const view = given.describe ? { ...given.describe(), key: given.key, inputs: given.inputs } : given;
  const node = before ? old : create(view.tag);
  for (const name of Object.keys({ ...before?.attributes, ...view.attributes })) {
    const value = view.attributes[name];
    if (liveProperties.has(name)) node[name] = value;
    else if (value !== before?.attributes[name]) set(node, name, value);
  }
  draw(node, view.children);
  node.view = { ...view, children: null };
  return node;
}

function create(tag) {
  return svgTags.has(tag) ? document.createElementNS("http://www.w3.org/2000/svg", tag) : document.createElement(tag);
}

function set(node, name, value) {
  // A handler that happened to return false would cancel its event.
  if (name.startsWith("on")) node[name] = value && ((event) => void value(event));
  else if (name.startsWith("--")) node.style.setProperty(name, value);
  else if (value === false || value == null) node.removeAttribute(name);
  else node.setAttribute(name, value === true ? "" : value);
}

let drawPage = () => {};
let due = false;

// redraw draws the page once, however often it is asked before then.
export function redraw() {
  if (due) return;
  due = true;
  queueMicrotask(() => {
    due = false;
    drawPage();
  });
}

// mount keeps the page looking like what describe returns. Each dialog in it is modal.
export function mount(describe) {
  drawPage = () => {
    const views = describe();
    // Closing one gives the focus back to where it came from, which removing it would not.
    for (const dialog of [...document.querySelectorAll("dialog")].reverse()) {
      if (!views.some((view) => view?.key === dialog.view.key)) dialog.close();
    }
    draw(document.body, views);
    for (const dialog of document.querySelectorAll("dialog:not([open])")) dialog.showModal();
  };
  redraw();
}
