import { byId } from "./dom.js";
import { showHeatmap } from "./heatmap.js";
import { showHistograms } from "./histograms.js";
import { lanes } from "./lanes.js";
import { showTimeline } from "./navigation.js";
import { showSummary } from "./summary.js";
import { showTables } from "./tables.js";
import { redraw } from "./view.js";
import { showWaits } from "./waits.js";

function setTheme(isDark) {
  document.documentElement.dataset.theme = isDark ? "dark" : "light";
  byId("theme").textContent = isDark ? "Light" : "Dark";
  redraw();
}

const prefersDark = matchMedia("(prefers-color-scheme: dark)");

showSummary();
showWaits();
showHistograms();
showTables();
byId("cpus").hidden = !lanes.length;
if (lanes.length) {
  showHeatmap();
  showTimeline();
}
for (const link of document.querySelectorAll("nav a")) {
  link.hidden = byId(link.hash.slice(1)).hidden;
}
setTheme(prefersDark.matches);
prefersDark.addEventListener("change", () => setTheme(prefersDark.matches));
byId("theme").addEventListener("click", () => setTheme(document.documentElement.dataset.theme !== "dark"));
addEventListener("resize", redraw);
