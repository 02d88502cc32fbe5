// Quantities as people read them, rounded as ../units.lua rounds them.

const BYTE_UNITS = ["B", "KiB", "MiB", "GiB", "TiB"];
const TIME_UNITS = ["ns", "µs", "ms", "s"];

export const clamp = (value, low, high) => Math.min(Math.max(value, low), high);
export const ratio = (part, whole) => (whole > 0 ? part / whole : 0);
export const formatPercent = (fraction) => `${(100 * fraction).toFixed(1)}%`;

export function formatCount(count, noun) {
  const digits = count.toLocaleString("en-US");
  return noun ? `${digits} ${noun}${count === 1 ? "" : "s"}` : digits;
}

export function formatBytes(bytes) {
  const unit = clamp(Math.floor(Math.log2(bytes) / 10), 0, BYTE_UNITS.length - 1);
  return `${(bytes / 1024 ** unit).toFixed(unit ? 1 : 0)} ${BYTE_UNITS[unit]}`;
}

export function formatRate(bytes, microseconds) {
  return microseconds > 0 ? `${formatBytes((1e6 * bytes) / microseconds)}/s` : "–";
}

function timeUnit(microseconds) {
  const index = [0.9995, 999.5, 999500, Infinity].findIndex((end) => Math.abs(microseconds) < end);
  return { name: TIME_UNITS[index], size: 1000 ** (index - 1) };
}

export function formatTime(microseconds) {
  const unit = timeUnit(microseconds);
  const value = microseconds / unit.size;
  const decimals = unit.size < 1 || value >= 99.95 ? 0 : value >= 9.995 ? 1 : 2;
  return `${value.toFixed(decimals)} ${unit.name}`;
}

/** A point in time, in the unit that suits `scale`, with enough digits to resolve `step`. */
export function formatMoment(microseconds, step, scale = microseconds) {
  const unit = timeUnit(scale);
  const decimals = clamp(Math.ceil(Math.log10(unit.size / step) - 1e-9), 0, 9);
  return `${(microseconds / unit.size).toFixed(decimals)} ${unit.name}`;
}
