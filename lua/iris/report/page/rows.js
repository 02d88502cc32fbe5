// The timeline's rows: a band for each device, and under it the device's lanes.

import { devices, lanes } from "./model.js";
import { clamp } from "./units.js";

const DEVICE_HEIGHT = 22;

export const LANE_HEIGHT = clamp(Math.floor(420 / lanes.length), 14, 28);

export const rows = [];
const laneTops = [];

function addRow(row) {
  const last = rows.at(-1);
  rows.push({ ...row, top: last ? last.top + last.height : 0 });
}

for (const device of devices) {
  addRow({ device, height: DEVICE_HEIGHT });
  for (const lane of device.lanes) {
    addRow({ device, lane, height: LANE_HEIGHT });
    laneTops[lane.index] = rows.at(-1).top;
  }
}

export const laneTop = (lane) => laneTops[lane.index];
export const laneAt = (y) => rows.find((row) => y >= row.top && y < row.top + row.height)?.lane;
