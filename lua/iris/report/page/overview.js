// Above the lanes: the whole run with the part in view, and the time axis.

import { best, isTransfer, slices } from "./model.js";
import { state, whole } from "./state.js";
import { clamp, formatMoment, ratio } from "./units.js";

const ACTIVITY_BINS = 400;

/** How many commands ran at once in each stretch of the run, against the most that did. */
function measureActivity() {
  const bins = new Float64Array(ACTIVITY_BINS);
  const toBins = (time) => clamp((time - whole.start) / whole.length, 0, 1) * ACTIVITY_BINS;
  for (const slice of slices) {
    if (isTransfer(slice)) continue;
    const [from, to] = [toBins(slice.start), toBins(slice.end)];
    for (let bin = Math.floor(from); bin < to; bin++) {
      bins[bin] += Math.min(to, bin + 1) - Math.max(from, bin);
    }
  }
  const peak = best(bins, (level) => level);
  return bins.map((level) => ratio(level, peak));
}

const activity = measureActivity();

function activityPath({ width, height }) {
  const path = new Path2D();
  for (const [bin, level] of activity.entries()) {
    const size = level > 0 ? Math.max(level * (height - 4), 1) : 0;
    path.rect((bin * width) / ACTIVITY_BINS, height - size, width / ACTIVITY_BINS, size);
  }
  return path;
}

function paintMatchTicks(surface) {
  const context = surface.ink("accent");
  let last;
  for (const slice of state.matches ?? []) {
    const x = Math.floor(surface.x(slice.start));
    if (x !== last) context.fillRect(x, 0, 2, 5);
    last = x;
  }
}

export function paintOverview(surface) {
  surface.ink("band").fillRect(0, 0, surface.width, surface.height);
  surface.ink("edge", 0.8).fill(activityPath(surface));
  paintMatchTicks(surface);
  if (state.view.length === whole.length) return;
  const frame = new Path2D();
  const width = Math.max(state.view.length * surface.scale, 2);
  frame.rect(surface.x(state.view.start), 1, width, surface.height - 2);
  surface.ink("accent", 0.2).fill(frame);
  surface.stroke("accent", 1.5, frame);
}

export function paintAxis(surface) {
  const { step, times } = surface.ticks();
  for (const time of times) {
    const x = Math.floor(surface.x(time));
    const label = formatMoment(time, step, times.at(-1));
    surface.ink("line").fillRect(x, 8, 1, surface.height);
    const context = surface.ink("muted");
    if (x + 4 + context.measureText(label).width < surface.width)
      context.fillText(label, x + 4, 16);
  }
}
