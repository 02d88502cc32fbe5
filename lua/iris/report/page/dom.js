// Builds elements. Strings become text nodes and never markup, which is what keeps names as text.

export const byId = (id) => document.getElementById(id);

function populate(node, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") node.addEventListener(name, value);
    else node.setAttribute(name, value);
  }
  node.append(...children.flat().filter(Boolean));
  return node;
}

/** An attribute whose value is a function listens to the event of that name. */
export function element(tag, attributes, ...children) {
  return populate(document.createElement(tag), attributes, children);
}

export function svgElement(tag, attributes, ...children) {
  return populate(document.createElementNS(byId("scene").namespaceURI, tag), attributes, children);
}

export const span = (className, text) => element("span", { class: className }, text);

export function swatch(colour) {
  return element("i", { class: "swatch", style: `background: var(--${colour})` });
}

export function linkButton(colour, name, click, ...rest) {
  const attributes = { class: "link", type: "button", title: name, click };
  return element("button", attributes, swatch(colour), span("clip", name), ...rest);
}

const DRAG_THRESHOLD = 4;

/** Calls `start` on a press, and what that returns with the distance as the pointer moves. */
export function onDrag(target, start) {
  target.addEventListener("pointerdown", (down) => {
    if (down.button !== 0) return;
    const move = start(down);
    const gesture = new AbortController();
    const listen = (type, listener) =>
      window.addEventListener(type, listener, { signal: gesture.signal, capture: true });
    let isDrag = false;
    listen("pointermove", (event) => {
      const [dx, dy] = [event.clientX - down.clientX, event.clientY - down.clientY];
      isDrag ||= Math.hypot(dx, dy) >= DRAG_THRESHOLD;
      if (isDrag) move(dx, dy);
    });
    // The click that ends a drag comes straight after the release, and must select nothing.
    listen("click", (event) => isDrag && event.stopPropagation());
    listen("pointerup", () => setTimeout(() => gesture.abort()));
    listen("pointercancel", () => gesture.abort());
  });
}
