// Light or dark: the system's choice, until the reader makes another.

import { announce } from "./state.js";

const colours = new Map();

/** A colour of page.css, for a canvas. */
export function themeColour(name) {
  if (!colours.has(name)) {
    colours.set(name, getComputedStyle(document.documentElement).getPropertyValue(`--${name}`));
  }
  return colours.get(name);
}

function setTheme(isDark) {
  document.documentElement.dataset.theme = isDark ? "dark" : "light";
  colours.clear();
  announce("theme");
}

export const toggleTheme = () => setTheme(document.documentElement.dataset.theme !== "dark");

export function startTheme() {
  const prefersDark = matchMedia("(prefers-color-scheme: dark)");
  prefersDark.addEventListener("change", () => setTheme(prefersDark.matches));
  setTheme(prefersDark.matches);
}
