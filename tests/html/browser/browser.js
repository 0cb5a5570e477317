// Uses the HTML page in headless Chromium, as a reader would. Prints PASS: and FAIL: lines.
//
//   node browser.js CHROMIUM BUILD SOURCE
import { finish } from "./harness.js";

// The files share one page, so each must end before the next begins.
for (const file of ["looking", "findings", "following", "commands", "figures", "large"]) {
  await import(`./${file}.js`);
}
await finish();
