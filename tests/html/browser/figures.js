// What the page says of its figures: losses, filters, and where a wait begins.
import assert from "node:assert/strict";
import { makeTrace, open, page, samples, test } from "./harness.js";
import { lossy, pingPong } from "./scenes.js";

const cyclictest = `${samples}/x86-rt-cyclictest.trace.dat`;

await test("shows losses, and times past 2^53", async () => {
  const trace = makeTrace("it's lost.dat", [
    "1700000000000001001 cpu=0 softirq_entry vec=1",
    "1700000000000002001 cpu=0 softirq_exit vec=1",
    "1700000000000005001 cpu=0 lost count=9",
    "1700000000000005001 cpu=0 softirq_raise vec=1",
  ]);
  await open(trace);
  assert.match(await page.textContent("#warnings"), /9 events.*CPU 0 25\.0%/);
  assert.equal(
    await page.textContent("#command"),
    "kwork-analyze report -k all --time 1700000000.000001001,1700000000.000005001 'it'\\''s lost.dat'",
  );
});

await test("has explain's notes, and only the losses of its window", async () => {
  await open(lossy());
  assert.match(await page.textContent("#waits"), /left out because a gap .*: 1 wait/);
  assert.match(await page.textContent("#warnings"), /9 events were lost/);
  for (const part of [
    ["--time", "1.006,"],
    ["-C", "0-62"],
  ]) {
    await open("lossy.dat", ...part);
    assert.doesNotMatch(await page.innerText("body"), /lost/);
    assert.match(await page.textContent("#tiles"), /Covered100%/);
  }
});

await test("says when its worst cases are filtered", async () => {
  for (const [trace, filter] of [
    [cyclictest, "-t 751"],
    [cyclictest, "-n cyclictest"],
    [pingPong("filtered.dat", 64, 70), "-t 1040"],
  ]) {
    await open(trace, ...filter.split(" "));
    assert.ok((await page.textContent("#tiles")).includes(`Worst wait of ${filter}`));
    assert.equal(await page.textContent("#waits-title"), `Worst waits of ${filter}`);
    assert.match(await page.textContent("#limits"), /not those of the whole trace/);
  }
});

await test("says why a wait has two figures", async () => {
  await open(cyclictest);
  assert.equal(await page.textContent("#limits"), "");
  const remark = await page.locator("#wait-list summary").first().textContent();
  const [, sinceWakeup] = /^7\.021 msrcuc\/0 \(tid 19\)from its timer; (\S+ \S+) from the wakeup/.exec(remark);
  await page.click("#table-sched-latency > button");
  assert.ok((await page.locator("#table-sched-latency tr", { hasText: "rcuc/0" }).textContent()).includes(sinceWakeup));
  assert.match(await page.textContent("#table-sched-latency"), /count from the wakeup.*timer was due/);
});

await test("draws no timeline of counters alone", async () => {
  await open(`${samples}/x86-leader.perf.data`);
  assert.ok(await page.isHidden("#cpus"));
  assert.match(await page.textContent("#limits"), /no timeline/);
  assert.equal(await page.textContent("#warnings"), "");
});
