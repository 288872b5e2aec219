// Describing a page with `h`, and bringing the real one up to date with `render`.
// Strings only ever become text nodes, so nothing that a peer says can become markup.

const SVG = "http://www.w3.org/2000/svg";

/** `h("button.primary", { onclick }, "Play")`. A new `key` makes a new element. */
export function h(selector, props, ...children) {
  const [tag, ...classes] = selector.split(".");
  const names = [...classes, ...[props?.class].flat()].filter(Boolean).join(" ");
  const identity = `${tag || "div"} ${props?.key ?? names.split(" ")[0]}`;
  return { tag: tag || "div", identity, props: { ...props, class: names || null }, children };
}

/**
 * Changes only what differs, so that focus, typing and transitions carry on.
 * A description that is kept and given again is skipped whole.
 */
export function render(parent, ...children) {
  const wanted = children.flat(Infinity).filter((child) => child || child === 0);
  const spare = [...parent.childNodes];
  const nodes = wanted.map((child) => {
    const index = spare.findIndex((node) => fits(node, child));
    return index < 0 ? create(parent, child) : spare.splice(index, 1)[0];
  });
  spare.forEach((node) => node.remove());
  nodes.forEach((node, index) => {
    patch(node, wanted[index]);
    if (parent.childNodes[index] !== node) parent.insertBefore(node, parent.childNodes[index]);
  });
}

function fits(node, child) {
  if (!child.tag) return node.nodeType === Node.TEXT_NODE;
  return node.described?.identity === child.identity;
}

function create(parent, { tag }) {
  if (!tag) return document.createTextNode("");
  const drawn = tag === "svg" || parent.namespaceURI === SVG;
  return drawn ? document.createElementNS(SVG, tag) : document.createElement(tag);
}

function patch(node, child) {
  if (!child.tag) {
    if (node.data !== String(child)) node.data = child;
    return;
  }
  if (node.described === child) return;
  const before = node.described?.props ?? {};
  for (const name of Object.keys({ ...before, ...child.props })) {
    if (before[name] !== child.props[name]) assign(node, name, child.props[name], before[name]);
  }
  node.described = child;
  if (!child.props.opaque) render(node, child.children);
}

function assign(node, name, value, old) {
  if (name === "key" || name === "opaque") return;
  if (name === "style") {
    for (const property of Object.keys({ ...old, ...value })) {
      node.style.setProperty(property, value?.[property] ?? "");
    }
  } else if (name.startsWith("on") || name === "value") node[name] = value ?? null;
  else if (value == null || (value === false && !name.startsWith("aria-"))) {
    node.removeAttribute(name);
  } else node.setAttribute(name, value);
}

export const range = (count) => Array.from({ length: count }, (_, index) => index);
export const clamp = (value, low, high) => Math.max(low, Math.min(high, value));

/** Amounts past 2^53 arrive as strings. */
export const money = (amount) => BigInt(amount).toLocaleString("en");

export const ARROWS = {
  ArrowLeft: [-1, 0],
  ArrowRight: [1, 0],
  ArrowUp: [0, -1],
  ArrowDown: [0, 1],
};

/** Hears keys while `root` is on the page, except those meant for a control or the browser. */
export function onKeys(root, handle) {
  addEventListener("keydown", function listener(event) {
    if (!root.isConnected) return removeEventListener("keydown", listener);
    const { target, key } = event;
    if (event.ctrlKey || event.metaKey || event.altKey || root.closest("[hidden]")) return;
    if (target.closest("input, select, textarea, dialog")) return;
    if (target.closest("button, summary") && (key === "Enter" || key === " ")) return;
    if (handle(key)) event.preventDefault();
  });
}

export function loadStyle(href) {
  if (!href || document.querySelector(`link[href="${CSS.escape(href)}"]`)) return;
  const link = Object.assign(document.createElement("link"), { rel: "stylesheet", href });
  return new Promise((done) => {
    link.onload = link.onerror = done;
    document.head.append(link);
  });
}
