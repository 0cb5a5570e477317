// Following a task on 64 CPUs, and the critical paths.
import assert from "node:assert/strict";
import {
  address,
  drawnTexts,
  follow,
  goTo,
  open,
  page,
  pasteShown,
  rowsFrom,
  samples,
  selectedRange,
  test,
  timelinePixels,
} from "./harness.js";
import { HOSTILE_NAME, pingPong, ticking } from "./scenes.js";

const reading = () => page.textContent("#reading");

await test("finds a task by name or tid, and highlights it", async () => {
  await open(pingPong("64.dat", 64, 70));
  const before = await timelinePixels();
  await page.keyboard.press("/");
  await page.keyboard.type("nobody");
  assert.match(await page.textContent("#matches"), /No task/);
  await page.fill("#search", "2001");
  assert.ok((await page.textContent("#matches button")).startsWith(HOSTILE_NAME));
  await page.fill("#search", " PING-4 ");
  assert.equal(await page.locator("#matches button").count(), 8);
  await page.press("#search", "Enter");
  assert.equal(await page.textContent("#followed"), "ping-4 (tid 1004)");
  assert.equal((await address()).get("tid"), "1004");
  assert.match(await pasteShown(), /ping-4 \(tid 1004\)/);
  const marksOnCpus = await page.$eval("#timeline", (canvas) => {
    const hex = getComputedStyle(canvas).getPropertyValue("--band").slice(1);
    const { data } = canvas.getContext("2d").getImageData(0, 0, canvas.width, canvas.height);
    const pixels = new DataView(data.buffer);
    const isMarked = (_, y) => {
      return Array.from({ length: canvas.width }).some(
        (_, x) => pixels.getUint32(4 * (y * canvas.width + x)) >>> 8 === Number.parseInt(hex, 16),
      );
    };
    return Array.from({ length: canvas.height }, (_, y) => y).filter(isMarked);
  });
  // The axis takes 18 pixels, the task's row 30, and each CPU's row 8, of which the last is a space.
  assert.deepEqual([marksOnCpus[0], marksOnCpus.at(-1)], [18 + 30 + 4 * 8, 18 + 30 + 5 * 8 - 2]);
  await page.click("#unfollow");
  assert.equal(await timelinePixels(), before);
});

await test("steps through a task's slices and states, and to a sleep's waker", async () => {
  await goTo("view=1.000000000,1.000300000&tid=1040");
  assert.ok((await drawnTexts()).some((text) => text.startsWith("sleeping, woken by pong")));
  for (const [key, start] of [
    ["n", 12],
    ["n", 112],
    ["n", 212],
    ["p", 112],
  ]) {
    await page.press("#timeline", key);
    assert.deepEqual(await selectedRange(), [1e9 + 1000 * start, 1e9 + 1000 * (start + 50)]);
  }
  assert.match(await reading(), /a slice of ping-40 \(tid 1040\), 50.000 µs on CPU 40/);
  await page.press("#timeline", ",");
  assert.match(await reading(), /runnable, waiting for CPU 40, 2.000 µs/);
  await page.press("#timeline", ",");
  assert.match(await reading(), /sleeping, woken by pong-40 \(tid 2040\), 48.000 µs/);
  assert.match(await pasteShown(), /waiting for pong-40/);
  await page.press("#timeline", "w");
  assert.match(await reading(), /a slice of pong-40/);
  assert.deepEqual(await selectedRange(), [1000062000, 1000112000]);
  await page.goBack();
  assert.match(await reading(), /ping-40 \(tid 1040\) sleeping/);
});

await test("follows the task of a stretch", async () => {
  await goTo("time=1.000062000,1.000120000&cpu=1");
  await page.click("#follow-holder");
  assert.equal(await page.textContent("#followed"), `${HOSTILE_NAME} (tid 2001)`);
  assert.equal(await page.locator("main i").count(), 0);
});

await test("names slices on 64 CPUs", async () => {
  const names = async () => new Set((await drawnTexts()).filter((text) => /^ping-\d+$/.test(text)));
  await goTo("view=1.000000000,1.000100000");
  await page.check("#tall");
  assert.equal((await names()).size, 64);
  await page.uncheck("#tall");
  await page.fill("#picked-cpus", "3, 60-62");
  await page.press("#picked-cpus", "Enter");
  await page.reload();
  assert.deepEqual([...(await names())], ["ping-3", "ping-60", "ping-61", "ping-62"]);
  await page.fill("#picked-cpus", "99");
  assert.equal(await page.getAttribute("#picked-cpus", "aria-invalid"), "true");
});

await test("names a slice that ticks cut into parts too narrow for a name", async () => {
  await open(ticking());
  assert.equal((await drawnTexts()).filter((text) => text === "hog").length, 1);
});

await test("shows the critical paths of the worst cases", async () => {
  const trace = `${samples}/x86-slow-request.trace.dat`;
  const [largest] = rowsFrom("critical-path", "--span", "request", "-T", "1", trace);
  await open(trace);
  const item = page.locator("#path-list li", { has: page.locator(`> a[href*="tid=${largest.for_tid}&"]`) }).first();
  await follow(item.locator("> a"));
  const [sentence] = (await pasteShown()).split("\n");
  assert.ok((await item.textContent()).includes(sentence));
  await item.locator("details").evaluate((details) => details.toggleAttribute("open", true));
  await item.locator(`.chart a[href*="tid=${largest.tid}&"]`).first().dispatchEvent("click");
  await page.locator("#followed", { hasText: `${largest.comm} (tid ${largest.tid})` }).waitFor();
});

await test("goes to a found task that did not yet exist in the range in view", async () => {
  await open(`${samples}/x86-slow-request.trace.dat`);
  await goTo("view=14.140000000,14.150000000");
  await page.fill("#search", "encoder");
  await page.press("#search", "Enter");
  assert.match(await pasteShown(), /encoder \(tid 142\): 10.000 ms/);
});
