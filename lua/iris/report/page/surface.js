// A canvas that shows a stretch of time, drawn on in CSS pixels.

import { themeColour } from "./theme.js";
import { clamp } from "./units.js";

// Canvases misdraw coordinates of many millions, which a deep zoom gives.
const OFF_SCREEN = 1e5;

export class Surface {
  /** Clears the canvas. It shows a picture from `top` down. */
  constructor(canvas, view, top = 0) {
    this.view = view;
    this.top = top;
    this.width = canvas.clientWidth;
    this.height = canvas.clientHeight;
    this.scale = this.width / view.length;
    canvas.width = Math.round(this.width * devicePixelRatio);
    canvas.height = Math.round(this.height * devicePixelRatio);
    this.context = canvas.getContext("2d");
    this.context.scale(devicePixelRatio, devicePixelRatio);
    this.context.translate(0, -top);
    this.context.font = `11px ${getComputedStyle(canvas).fontFamily}`;
    this.context.textBaseline = "middle";
  }

  x(time) {
    return clamp((time - this.view.start) * this.scale, -OFF_SCREEN, OFF_SCREEN);
  }

  ink(colour, alpha = 1) {
    this.context.fillStyle = themeColour(colour);
    this.context.globalAlpha = alpha;
    return this.context;
  }

  stroke(colour, width, path) {
    this.context.strokeStyle = themeColour(colour);
    this.context.globalAlpha = 1;
    this.context.lineWidth = width;
    this.context.stroke(path);
  }

  /** Round times, at least `spacing` pixels apart. */
  ticks(spacing = 110) {
    const least = spacing / this.scale;
    const decade = 10 ** Math.floor(Math.log10(least));
    const step = decade * [1, 2, 5, 10].find((factor) => factor * decade >= least);
    const first = Math.ceil(this.view.start / step);
    const length = Math.floor((this.view.start + this.view.length) / step) - first + 1;
    return { step, times: Array.from({ length }, (_, index) => (first + index) * step) };
  }
}
