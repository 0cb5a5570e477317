// The findings with which the page opens.
import assert from "node:assert/strict";
import { address, follow, open, page, paste, rowsFrom, samples, selectedRange, test } from "./harness.js";
import { HOSTILE_NAME, hogged, pingPong } from "./scenes.js";

await test("opens with the findings of diagnose, each linked to its place", async () => {
  const kinds = [];
  for (const trace of [`${samples}/x86-slow-request.trace.dat`, hogged()]) {
    const findings = rowsFrom("diagnose", trace);
    await open(trace);
    assert.equal(await page.locator(".card").first().getAttribute("id"), "findings");
    assert.deepEqual(
      await page.locator(".finding p").allTextContents(),
      findings.map(({ summary }) => summary),
    );
    for (const [i, { kind, tid, start_ns, end_ns, next_command }] of findings.entries()) {
      const item = page.locator(".finding").nth(i);
      await follow(item.locator("a"));
      assert.deepEqual(await selectedRange(), [start_ns, end_ns]);
      assert.equal((await address()).get("tid"), tid && String(tid));
      assert.equal(await item.locator("code").textContent(), next_command);
      paste(next_command);
      kinds.push(kind);
    }
  }
  assert.ok(kinds.includes("inversion") && kinds.includes("starvation"));
  assert.ok((await page.textContent(".finding")).includes(HOSTILE_NAME));
  assert.match(await page.textContent("#reading"), /victim \(tid 8\), 900.000 ms\. Look at CPU 63/);
  assert.match(await page.textContent("#path-list summary"), /finding.*victim/);
});

await test("says whose findings it shows", async () => {
  await open("hogged.dat", "-n", "busy");
  assert.equal(await page.textContent("#findings-title"), "Findings of -n busy");
  assert.equal(await page.locator(".finding").count(), 0);
});

await test("says what was looked at when nothing stands out, and what was not", async () => {
  await open(pingPong("healthy.dat", 2, 3));
  assert.match(await page.innerText("#findings"), /Nothing stands out.*record with: kwork-record -k all/s);
  await page.click("#checks-title");
  assert.match(await page.innerText("#figures"), /waits behind one task\s+none.*disk\s+the trace has no events/s);
});
