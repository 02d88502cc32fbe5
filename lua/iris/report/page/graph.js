// Draws a diagram of the task graph in SVG, and lets the reader move about in it.

import { hideTooltip, showTooltip } from "./details.js";
import {
  allTasksDiagram,
  canDrawAllTasks,
  kernelDiagram,
  neighbourhoodDiagram,
} from "./diagrams.js";
import { byId, element, onDrag, svgElement } from "./dom.js";
import { hasFailed } from "./model.js";
import { onChange, reveal, state, toggleKernel } from "./state.js";
import { clamp, formatCount } from "./units.js";

const LONGEST_LINE = 20;
const SMALLEST_LEGIBLE = 0.5;

const MODES = [
  canDrawAllTasks && { name: "All tasks", build: allTasksDiagram },
  { name: "Neighbourhood", build: neighbourhoodDiagram, followsSelection: true },
  { name: "By kernel", build: kernelDiagram },
].filter(Boolean);

const drawing = byId("drawing");
const camera = { x: 0, y: 0, scale: 1 };
let mode;
let diagram;

/** The point (x, y) of the diagram goes in the middle. */
function moveCamera(change) {
  const { x, y, scale } = Object.assign(camera, change);
  const middle = `${drawing.clientWidth / 2} ${drawing.clientHeight / 2}`;
  byId("scene").setAttribute(
    "transform",
    `translate(${middle}) scale(${scale}) translate(${-x} ${-y})`,
  );
}

/** What does not fit at the `smallest` scale is shown from its beginning. */
function fitCamera(smallest = 0) {
  const box = byId("scene").getBBox();
  const [width, height] = [drawing.clientWidth - 20, drawing.clientHeight - 20];
  const scale = clamp(Math.min(width / box.width, height / box.height), smallest, 1.2);
  const x = box.x + Math.min(box.width, width / scale) / 2;
  moveCamera({ x, y: box.y + box.height / 2, scale });
}

/** The point at (dx, dy) pixels from the middle stays still. */
function zoomCamera(factor, dx = 0, dy = 0) {
  const scale = clamp(camera.scale * factor, 0.02, 4);
  const shift = 1 / camera.scale - 1 / scale;
  moveCamera({ x: camera.x + dx * shift, y: camera.y + dy * shift, scale });
}

function keepInSight({ x, y }) {
  const isOutside = (offset, size) => Math.abs(offset) * camera.scale > size / 2 - 20;
  if (isOutside(x - camera.x, drawing.clientWidth)) moveCamera({ x });
  if (isOutside(y - camera.y, drawing.clientHeight)) moveCamera({ y });
}

/** The four points of a Bézier curve. */
function edgeCurve({ from, to, count }) {
  const [halfX, halfY] = [from.width / 2, from.height / 2];
  const arch = (x1, x2, side, rise) => {
    const [y1, y2] = [from.y + side * halfY, to.y + side * halfY];
    return [
      [x1, y1],
      [x1, y1 + side * rise],
      [x2, y2 + side * rise],
      [x2, y2],
    ];
  };
  const rise = 20 + Math.abs(to.x - from.x) / 4;
  if (from === to) return arch(from.x - 14, from.x + 14, -1, 34);
  if (count && to.x < from.x) return arch(from.x - 20, to.x + 20, 1, rise);
  if (count && to.x - from.x > 2 * from.width) return arch(from.x + 40, to.x - 40, -1, rise);
  const start = from.x + halfX;
  // Within a column, an edge leaves and arrives on the same side.
  const end = from.x === to.x ? start : to.x - halfX;
  const bend = from.x === to.x ? start + 28 : (start + end) / 2;
  return [
    [start, from.y],
    [bend, from.y],
    [bend, to.y],
    [end, to.y],
  ];
}

function drawEdge(edge) {
  const [start, ...rest] = edgeCurve(edge);
  const d = `M${start} C${rest.join(" ")}`;
  edge.element = svgElement("path", { class: "edge", d, "marker-end": "url(#arrow)" });
  return edge.element;
}

const drawCaption = (x, y, text) => svgElement("text", { class: "caption", x, y }, text);

function drawEdgeCount(edge) {
  const [a, b, c, d] = edgeCurve(edge);
  const middle = (axis) => (a[axis] + 3 * b[axis] + 3 * c[axis] + d[axis]) / 8;
  return drawCaption(middle(0), middle(1) - 6, formatCount(edge.count));
}

function drawLine(line, index, lines) {
  const characters = [...line];
  const isLong = index === 0 && characters.length > LONGEST_LINE;
  const text = isLong ? `${characters.slice(0, LONGEST_LINE - 1).join("")}…` : line;
  const y = 14 * (index - (lines.length - 1) / 2);
  return svgElement("text", { y, class: index === 0 ? "name" : "" }, text);
}

function nodeListeners({ task, kernel }) {
  const choose = () => (task ? reveal(task.main) : toggleKernel(kernel));
  return {
    click: choose,
    keydown: (event) => event.key === "Enter" && choose(),
    pointermove: (event) => task && !event.buttons && showTooltip(task.main, event),
    pointerleave: hideTooltip,
  };
}

function drawNode(node) {
  if (node.caption) return drawCaption(node.x, node.y, node.caption);
  const { x, y, width, height, colour } = node;
  const shape = { x: -width / 2, y: -height / 2, width, height, rx: 7, fill: `var(--${colour})` };
  // Tasks are reached from the timeline and the details; hundreds of tab stops would be a trap.
  const focus = node.kernel ? { tabindex: 0, role: "button" } : {};
  node.element = svgElement(
    "g",
    { class: "node", transform: `translate(${x} ${y})`, ...focus, ...nodeListeners(node) },
    node.kernel && svgElement("title", {}, node.kernel.name),
    svgElement("rect", shape),
    node.lines.map(drawLine),
  );
  return node.element;
}

function setClasses(target, classes) {
  for (const [name, isOn] of Object.entries(classes)) target?.classList.toggle(name, Boolean(isOn));
}

function highlightDiagram() {
  const selected = state.selected?.task;
  for (const { element: target, task, kernel } of diagram.nodes) {
    setClasses(target, {
      selected: task ? task === selected : kernel === state.filter.kernel,
      critical: task?.step >= 0,
      failed: task?.slices.some(hasFailed),
      dimmed: task && task !== selected && !task.slices.some((slice) => slice.matches),
    });
  }
  for (const { element: target, from, to, critical } of diagram.edges) {
    const [before, after] = [to, from].map((node) => selected && node.task === selected);
    setClasses(target, { critical, before, after });
  }
}

function showMode(wanted) {
  mode = wanted;
  diagram = mode.build(state.selected?.task);
  for (const each of MODES) each.button.setAttribute("aria-pressed", each === mode);
  byId("graph-note").textContent = diagram.note;
  byId("scene").replaceChildren(
    ...diagram.edges.map(drawEdge),
    ...diagram.edges.filter((edge) => edge.count).map(drawEdgeCount),
    ...diagram.nodes.map(drawNode),
  );
  highlightDiagram();
  fitCamera(SMALLEST_LEGIBLE);
}

function followSelection() {
  if (mode.followsSelection) showMode(mode);
  else highlightDiagram();
  const node = diagram.nodes.find(({ task }) => task && task === state.selected?.task);
  if (node) keepInSight(node);
}

function dragCamera() {
  const { x, y, scale } = camera;
  return (dx, dy) => moveCamera({ x: x - dx / scale, y: y - dy / scale });
}

// The plain wheel is left to scroll the page, down to the tables.
function wheelCamera(event) {
  if (!event.ctrlKey && !event.metaKey) return;
  event.preventDefault();
  const { left, top, width, height } = drawing.getBoundingClientRect();
  const [dx, dy] = [event.clientX - left - width / 2, event.clientY - top - height / 2];
  zoomCamera(Math.exp(-event.deltaY / 300), dx, dy);
}

export function startGraph() {
  for (const each of MODES) {
    each.button = element("button", { type: "button", click: () => showMode(each) }, each.name);
    byId("graph-modes").append(each.button);
  }
  byId("graph-in").addEventListener("click", () => zoomCamera(1.5));
  byId("graph-out").addEventListener("click", () => zoomCamera(1 / 1.5));
  byId("graph-fit").addEventListener("click", () => fitCamera());
  drawing.addEventListener("wheel", wheelCamera, { passive: false });
  onDrag(drawing, dragCamera);
  onChange(["selection"], followSelection);
  onChange(["filter"], highlightDiagram);
  showMode(MODES[0]);
  new ResizeObserver(() => fitCamera(SMALLEST_LEGIBLE)).observe(drawing);
}
