// Zooming, selecting, sorting, the address and the theme.
import assert from "node:assert/strict";
import {
  address,
  analyze,
  follow,
  goTo,
  open,
  page,
  pasteShown,
  sample,
  samples,
  selectedRange,
  shownRange,
  shownWidth,
  test,
  timelinePixels,
} from "./harness.js";
import { pingPong } from "./scenes.js";

await test("shows names as text", async () => {
  await open(sample);
  await page.click("#table-top > button");
  assert.ok((await page.locator("#table-top td:first-child").allTextContents()).includes("<b>&amp;"));
  assert.equal(await page.locator("td b").count(), 0);
});

await test("sorts a table", async () => {
  const counts = JSON.parse(analyze("report", "-k", "all", "--json", sample)).map((row) => row.count);
  const head = page.locator("#table-report th", { hasText: "Count" });
  for (const [order, sign] of Object.entries({ descending: -1, ascending: 1 })) {
    await head.locator("button").press("Enter");
    const cells = await page.locator("#table-report td:nth-child(5)").allTextContents();
    assert.deepEqual(cells.map(Number), counts.toSorted((a, b) => sign * (a - b)).slice(0, 12));
    assert.equal(await head.getAttribute("aria-sort"), order);
  }
});

await test("zooms and pans", async () => {
  const [whole, before] = [await shownWidth(), await timelinePixels()];
  await page.click("#zoom-in");
  assert.equal(await shownWidth(), Math.round(whole / 2));
  assert.notEqual(await timelinePixels(), before);
  await page.press("#timeline", "+");
  const [from, to] = await shownRange();
  assert.ok(Math.abs(to - from - whole / 4) <= 1);
  await page.press("#timeline", "ArrowRight");
  assert.ok((await shownRange())[0] > from);
  await page.press("#timeline", "0");
  assert.equal(await timelinePixels(), before);
});

await test("gives a command for a selection", async () => {
  const whole = await shownWidth();
  await page.locator("#timeline").scrollIntoViewIfNeeded();
  const box = await page.locator("#timeline").boundingBox();
  await page.mouse.move(box.x + box.width / 4, box.y + 30);
  await page.mouse.down();
  await page.mouse.move(box.x + box.width / 2, box.y + 30);
  await page.mouse.up();
  assert.ok(Math.abs((await shownWidth()) / whole - 0.26) < 0.02);
  assert.match(await pasteShown(), /Kwork Name/);
});

await test("follows a link to the worst wait", async () => {
  const [worst] = JSON.parse(analyze("explain", "-T", "1", "--json", sample));
  await follow(page.locator("#wait-list a").first());
  assert.equal(await page.evaluate(() => document.activeElement.id), "timeline");
  assert.deepEqual(await selectedRange(), [worst.start_ns, worst.end_ns]);
});

await test("follows a link from a table", async () => {
  const [first] = JSON.parse(analyze("latency", "--json", sample));
  await page.locator("#table-latency a").first().click();
  await page.locator("#reading", { hasText: `on CPU ${first.cpu}` }).waitFor();
  assert.deepEqual(await selectedRange(), [first.max_start_ns, first.max_end_ns]);
});

await test("steps through stretches by keyboard", async () => {
  await page.keyboard.press(".");
  const [, end] = await selectedRange();
  await page.keyboard.press(".");
  const [from, to] = await selectedRange();
  assert.equal(from, end);
  const sql = `SELECT 1 FROM timeline WHERE start_ns = ${from} AND end_ns = ${to}`;
  assert.notEqual(JSON.parse(analyze("sql", "--json", sample, sql)).length, 0);
});

await test("is light and dark", async () => {
  const background = () => page.$eval("body", (body) => getComputedStyle(body).backgroundColor);
  const [light, pixels] = [await background(), await timelinePixels()];
  await page.emulateMedia({ colorScheme: "dark" });
  await page.waitForSelector("[data-theme=dark]");
  assert.notEqual(await background(), light);
  assert.notEqual(await timelinePixels(), pixels);
  await page.click("#theme");
  assert.equal(await background(), light);
  await page.reload();
  assert.equal(await background(), light);
});

async function keepsItsView(trace) {
  const look = async () => [await page.textContent("#selected"), await timelinePixels()];
  const comesBackTo = async (before, go) => {
    await go();
    assert.deepEqual(await look(), before);
  };
  await open(trace);
  const whole = await look();
  await page.click("#zoom-in");
  const zoomed = await look();
  await page.press("#timeline", ".");
  const selected = await look();
  assert.equal(new Set([whole, zoomed, selected].map(String)).size, 3);
  await page.click("nav a[href='#tables']");
  await comesBackTo(selected, () => page.reload());
  await comesBackTo(zoomed, () => page.goBack());
  await comesBackTo(whole, () => page.goBack());
  await comesBackTo(zoomed, () => page.goForward());
  await follow(page.locator("#wait-list a").first());
  await page.press("#timeline", "-");
  await comesBackTo(await look(), async () => goTo(await address()));
}

await test("keeps its view through a reload, in a link, and for Back", () => keepsItsView(sample));

await test("keeps its view and its theme on 64 CPUs", async () => {
  await keepsItsView(pingPong("wide.dat", 64, 70));
  await page.click("#theme");
  const theme = await page.getAttribute("[data-theme]", "data-theme");
  await page.reload();
  await page.waitForSelector(`[data-theme=${theme}]`);
  await page.click("#theme");
  await open(sample);
});

await test("takes a broken address as the whole trace", async () => {
  await goTo("");
  const whole = await timelinePixels();
  await goTo("view=1,x&time=&cpu=-1&tid=$(id)&what=constructor");
  assert.equal(await timelinePixels(), whole);
});

await test("suits traces of other kinds", async () => {
  await open(`${samples}/ppc64le-hcall.trace.dat`, "-C", "1");
  assert.match(await page.textContent("#table-hcall"), /hcall -L -C 1 .*H_/);
  await open(`${samples}/x86-leader.perf.data`);
  assert.match(await page.textContent("#table-counters"), /cpu-clock/);
});
