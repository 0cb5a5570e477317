// Uses the HTML page in headless Chromium, as a reader would. Prints PASS: and FAIL: lines.
//
//   node browser.js CHROMIUM BUILD SOURCE
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import process from "node:process";
import { chromium } from "playwright-core";

const PATIENCE_MS = 60000;
const [executablePath, build, source] = process.argv.slice(2);
const scratch = mkdtempSync(`${tmpdir()}/kwork-web-`);
const options = { cwd: scratch, encoding: "utf8", stdio: "pipe" };
const sample = `${source}/samples/x86-kwork.perf.data`;
const browser = await chromium.launch({ executablePath, args: ["--disable-gpu", "--disable-quic"] });
const page = await browser.newPage({ viewport: { width: 1280, height: 900 } });
const complaints = [];

page.setDefaultTimeout(PATIENCE_MS);
page.on("console", (message) => complaints.push(message.text()));
page.on("pageerror", (error) => complaints.push(error.message));
page.on("request", (request) => /^(file|data):/.test(request.url()) || complaints.push(request.url()));

function analyze(...words) {
  return execFileSync(`${build}/kwork-analyze`, words, options);
}

let pageCount = 0;

async function open(...words) {
  const file = `${scratch}/${pageCount++}.html`;
  analyze("html", ...words, "-o", file);
  await page.goto(`file://${file}`);
}

async function test(name, body) {
  try {
    await body();
    assert.deepEqual(complaints, []);
    console.log(`PASS: page ${name}`);
  } catch (error) {
    console.log(`${error.stack}\nFAIL: page ${name}`);
    process.exitCode = 1;
  }
  complaints.length = 0;
}

/** The --time of the command that the page shows, in nanoseconds. */
async function shownRange() {
  const [, from, to] = /--time (\S+),(\S+)/.exec(await page.textContent("#command"));
  return [from, to].map((seconds) => Number(seconds.replace(".", "")));
}

async function shownWidth() {
  const [from, to] = await shownRange();
  return to - from;
}

function timelinePixels() {
  return page.$eval("#timeline", (canvas) => canvas.toDataURL());
}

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
  const command = await page.textContent("#command");
  assert.match(execFileSync("sh", ["-c", `"$0"/${command}`, build], options), /Kwork Name/);
});

await test("follows a link to the worst wait", async () => {
  const [worst] = JSON.parse(analyze("explain", "-T", "1", "--json", sample));
  await page.locator("#wait-list a").first().click();
  await page.waitForFunction(() => document.activeElement.id === "timeline");
  assert.deepEqual(await shownRange(), [worst.start_ns, worst.end_ns]);
});

await test("follows a link from a table", async () => {
  const [first] = JSON.parse(analyze("latency", "--json", sample));
  await page.locator("#table-latency a").first().click();
  await page.locator("#reading", { hasText: `on CPU ${first.cpu}` }).waitFor();
  assert.deepEqual(await shownRange(), [first.max_start_ns, first.max_end_ns]);
});

await test("steps through stretches by keyboard", async () => {
  await page.keyboard.press(".");
  const [, end] = await shownRange();
  await page.keyboard.press(".");
  const [from, to] = await shownRange();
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
});

await test("says where it has only sums", async () => {
  await open(sample, "--detail", "0");
  await page.locator("#wait-list a").first().click();
  await page.locator("#reading", { hasText: "Faded parts" }).waitFor();
});

await test("shows losses, and times past 2^53", async () => {
  const input = `1700000000000001001 cpu=0 softirq_raise vec=1
1700000000000002001 cpu=0 softirq_raise vec=1
1700000000000005001 cpu=0 lost count=9
1700000000000005001 cpu=0 softirq_raise vec=1
`;
  execFileSync(`${build}/tests/mktrace`, ["-o", "it's lost.dat"], { ...options, input });
  await open("it's lost.dat");
  assert.match(await page.textContent("#warnings"), /9 events.*CPU 0 25\.0%/);
  assert.equal(
    await page.textContent("#command"),
    "kwork-analyze report --time 1700000000.000001001,1700000000.000005001 'it'\\''s lost.dat'",
  );
});

await test("suits traces of other kinds", async () => {
  await open(`${source}/samples/ppc64le-hcall.trace.dat`, "-C", "1");
  assert.match(await page.textContent("#table-hcall"), /hcall -L -C 1 .*H_/);
  await open(`${source}/samples/x86-leader.perf.data`);
  assert.match(await page.textContent("#table-counters"), /cpu-clock/);
});

await browser.close();
rmSync(scratch, { recursive: true });
