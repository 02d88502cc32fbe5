// The page's entry. ../html.lua joins the modules into one script, so no two may declare one name.

import { startDetails } from "./details.js";
import { startGraph } from "./graph.js";
import { startKeys } from "./keys.js";
import { startTables } from "./tables.js";
import { startTheme } from "./theme.js";
import { startTimeline } from "./timeline.js";
import { startToolbar } from "./toolbar.js";

startTheme();
startTables();
startToolbar();
startTimeline();
startDetails();
startGraph();
startKeys();
