// The keyboard. page.html lists these keys for the reader.

import { byId } from "./dom.js";
import { best, lanes, nearestSlice } from "./model.js";
import {
  clearFilter,
  pan,
  reveal,
  select,
  setFilter,
  showAll,
  state,
  stepThroughMatches,
  zoom,
  zoomTo,
} from "./state.js";
import { toggleTheme } from "./theme.js";

/** The first arrow key, with nothing selected, starts at the left of the view. */
function moveSelection(neighbourOf) {
  if (state.selected) reveal(neighbourOf(state.selected));
  else if (lanes.length > 0) reveal(nearestSlice(lanes[0], state.view.start));
}

function stepAlongLane(direction) {
  moveSelection(({ lane, position }) => lane.slices[position + direction]);
}

function stepAcrossLanes(direction) {
  moveSelection(({ lane, start, duration }) => {
    const next = lanes[lane.index + direction];
    return next && nearestSlice(next, start + duration / 2);
  });
}

function followDependency(relation, score) {
  reveal(best(state.selected?.task?.[relation] ?? [], score)?.main);
}

const stepOnEnter = (event) => stepThroughMatches(event.shiftKey ? -1 : 1);

const PAGE_KEYS = {
  w: () => zoom(1.5),
  "+": () => zoom(1.5),
  "=": () => zoom(1.5),
  s: () => zoom(1 / 1.5),
  "-": () => zoom(1 / 1.5),
  a: () => pan(-0.15),
  d: () => pan(0.15),
  0: showAll,
  f: () => state.selected && zoomTo(state.selected),
  "[": () => followDependency("predecessors", (task) => task.end),
  "]": () => followDependency("successors", (task) => -task.start),
  "/": () => byId("search").select(),
  n: stepOnEnter,
  c: () => setFilter({ critical: !state.filter.critical }),
  t: toggleTheme,
  "?": () => byId("help").togglePopover(),
  escape: () => (state.selected ? select(undefined) : clearFilter()),
};

// Elsewhere the arrows scroll the page and Enter presses buttons.
const PLOT_KEYS = {
  ...PAGE_KEYS,
  arrowleft: () => stepAlongLane(-1),
  arrowright: () => stepAlongLane(1),
  arrowup: () => stepAcrossLanes(-1),
  arrowdown: () => stepAcrossLanes(1),
  enter: stepOnEnter,
};

const SEARCH_KEYS = { enter: stepOnEnter, escape: () => byId("plot").focus() };

const HELP_KEYS = { "?": PAGE_KEYS["?"] };

function keysFor(target) {
  if (byId("help").matches(":popover-open")) return HELP_KEYS;
  return { search: SEARCH_KEYS, plot: PLOT_KEYS }[target.id] ?? PAGE_KEYS;
}

export function startKeys() {
  document.addEventListener("keydown", (event) => {
    // Many layouts type brackets with AltGr, which some systems report as Ctrl and Alt.
    const isShortcut = event.metaKey || event.ctrlKey !== event.altKey;
    const action = keysFor(event.target)[event.key.toLowerCase()];
    if (!action || isShortcut || event.isComposing) return;
    event.preventDefault();
    action(event);
  });
}
