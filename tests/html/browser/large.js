// Traces of which the page can keep only a part.
import assert from "node:assert/strict";
import {
  drawnTexts,
  follow,
  goTo,
  makeTrace,
  open,
  page,
  paste,
  pasteShown,
  samples,
  scratch,
  test,
} from "./harness.js";
import { crowd, pingPong } from "./scenes.js";

await test("keeps the top of every column of a long table", async () => {
  await open(crowd());
  const table = page.locator("#table-sched-latency");
  assert.match(await table.textContent(), /of 2501 rows/);
  for (const [title, first] of [
    ["Longest", "rt"],
    ["Waits", "rt"],
    ["Tid", "job-2499"],
    ["Task", "job-0"],
    ["Average", "job-6"],
  ]) {
    await table.getByRole("button", { name: title, exact: true }).click();
    assert.equal(await table.locator("td").first().textContent(), first, title);
  }
});

await test("lands every link on named stretches, on 64 CPUs", async () => {
  // The trace has 77,000 stretches.
  await open(pingPong("long.dat", 64, 300), "--detail", "4000");
  const links = await page.$$eval("#table-report, #table-sched-latency", (tables) => {
    return tables.flatMap((table) => {
      table.querySelector(":scope > button").click();
      return [...table.querySelectorAll("a")].map((link) => link.hash);
    });
  });
  assert.equal(links.length, 64 + 128);
  // The reading gives shares only where the page has every stretch.
  const readings = await page.evaluate(async (hashes) => {
    const texts = [];
    for (const hash of hashes.filter((_, i) => i % 3 === 0)) {
      await new Promise((resolve) => {
        addEventListener("popstate", resolve, { once: true });
        location.hash = hash;
      });
      texts.push(document.getElementById("reading").textContent);
    }
    return texts;
  }, links);
  assert.deepEqual(
    readings.filter((text) => !/ on CPU \d+: (task|hard irq) 100.0%/.test(text)),
    [],
  );
  await follow(page.locator("#table-sched-latency tr", { hasText: "ping-57" }).locator("a"));
  assert.match(await page.textContent("#reading"), /the wait of ping-57 \(tid 1057\), 10.000 µs on CPU 57/);
  const texts = await drawnTexts();
  assert.ok(texts.includes("pong-57") && texts.includes("runnable, waiting for CPU 57"));
});

await test("says where it lacks a task's states, and how to get them", async () => {
  await goTo("view=1.020000000,1.021000000&tid=1057");
  assert.match(await page.innerText("#hint"), /only some of the task's states/);
  const command = await page.textContent("#hint-command");
  paste(command);
  await page.goto(`file://${scratch}/${/-o (\S+)/.exec(command)[1]}#tid=1057`);
  await page.press("#timeline", "n");
  assert.match(await page.textContent("#reading"), /a slice of ping-57/);
  assert.ok(await page.isHidden("#hint"));
});

await test("says that it lists only some of very many tasks", async () => {
  const switches = Array.from({ length: 10002 }, (_, i) => {
    return `${1000 * (i + 1)} cpu=0 sched_switch prev_pid=${i} prev_comm=t${i} next_pid=${i + 1} next_comm=t${i + 1}`;
  });
  await open(makeTrace("many.dat", switches));
  await page.fill("#search", "t10001");
  assert.match(await page.textContent("#matches"), /No task.* 10000 of the \d+ tasks/);
  await open("many.dat", "-n", "t10001");
  await page.fill("#search", "t10001");
  assert.match(await page.textContent("#matches button"), /^t10001/);
});

await test("links to the longest hcalls", async () => {
  await open(`${samples}/ppc64le-hcall.trace.dat`);
  const row = page.locator("#table-hcall tbody tr").first();
  const [name, , , , , longest] = await row.locator("td").allTextContents();
  await follow(row.locator("a"));
  assert.ok((await page.textContent("#reading")).includes(`hcall ${name}, ${longest} on CPU `));
  assert.ok((await pasteShown()).includes(name));
});
