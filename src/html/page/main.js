import { listenToAddress } from "./address.js";
import { byId } from "./dom.js";
import { showFindings } from "./findings.js";
import { showHistograms } from "./histograms.js";
import { showPaths } from "./paths.js";
import { showSummary } from "./summary.js";
import { showTables } from "./tables.js";
import { showTheme } from "./theme.js";
import { showHeatmap } from "./timeline/heatmap.js";
import { lanes } from "./timeline/lanes.js";
import { showTimeline } from "./timeline/navigation.js";
import { showSearch } from "./timeline/search.js";
import { redraw } from "./view.js";
import { showWaits } from "./waits.js";

byId("cpus").hidden = !lanes.length;
showTheme();
showSummary();
showFindings();
showWaits();
showPaths();
showHistograms();
showTables();
if (lanes.length) {
  showHeatmap();
  showSearch();
  showTimeline();
  listenToAddress();
}
for (const link of document.querySelectorAll("nav a")) {
  const section = byId(link.hash.slice(1));
  link.hidden = section.hidden;
  // Following the link would take the view out of the address.
  link.addEventListener("click", (event) => {
    event.preventDefault();
    section.scrollIntoView();
  });
}
addEventListener("resize", redraw);
