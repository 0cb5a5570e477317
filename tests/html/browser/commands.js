// The commands that the page gives run as they are, and show what is selected.
import assert from "node:assert/strict";
import { writeFileSync } from "node:fs";
import {
  address,
  follow,
  goTo,
  makeTrace,
  open,
  page,
  paste,
  pasteShown,
  rangeOf,
  sample,
  samples,
  scratch,
  shownRange,
  test,
} from "./harness.js";
import { pingPong } from "./scenes.js";

async function pasteAll(prefix = "") {
  const commands = await page.locator("code:visible").allTextContents();
  assert.notEqual(commands.length, 0);
  for (const command of commands) {
    paste(prefix + command);
  }
}

await test("gives the whole run of a selected stretch, of any class, with its symbols", async () => {
  writeFileSync(`${scratch}/my syms`, "ffffffff81000000 t slow_timer\nffffffff81000100 T _etext\n");
  const trace = makeTrace("timer.dat", [
    "1000 cpu=0 sched_switch prev_pid=0 next_pid=7 next_comm=busy",
    "2000 cpu=0 softirq_entry vec=1",
    "3000 cpu=0 timer_expire_entry timer=1 function=0xffffffff81000000",
    "4000 cpu=0 irq_handler_entry irq=24 name=eth0",
    "5000 cpu=0 irq_handler_exit irq=24 ret=1",
    "6000 cpu=0 timer_expire_exit timer=1",
    "7000 cpu=0 softirq_exit vec=1",
    "9000 cpu=0 sched_switch prev_pid=7 prev_comm=busy next_pid=0",
  ]);
  await open(trace, "--kallsyms", "my syms");
  await goTo("time=0.000003,0.000004&cpu=0");
  assert.match(await page.textContent("#reading"), /slow_timer/);
  assert.match(await pasteShown(), /slow_timer/);
  await goTo("time=0.000007,0.000009&cpu=0");
  assert.match(await pasteShown(), /busy/);
  await pasteAll();
});

await test("gives a command that shows what each kind of link selects", async () => {
  await open(sample);
  for (const table of ["report", "latency", "sched-latency"]) {
    const row = page.locator(`#table-${table} tbody tr`).first();
    const name = await row.locator("td.words").last().textContent();
    await follow(row.locator("a"));
    assert.ok((await page.textContent("#reading")).includes(name), table);
    assert.ok((await pasteShown()).includes(name), table);
  }
});

await test("gives commands that run on the scheduler's events alone, on counters alone, and through a pipe", async () => {
  await open(pingPong("sched.dat", 2, 3, false));
  assert.match(await pasteShown(), /ping-1/);
  await pasteAll();
  await open(`${samples}/x86-leader.perf.data`);
  await pasteAll();
  paste("cat sched.dat | kwork-analyze html -o piped.html");
  await page.goto(`file://${scratch}/piped.html`);
  assert.match(await page.textContent("#limits"), /through a pipe/);
  await pasteAll("cat sched.dat | ");
  paste("cat sched.dat | kwork-analyze html /dev/fd/3 -o piped.html 3<&0");
  await page.reload();
  await pasteAll("cat sched.dat | ");
});

await test("quotes what comes from the address", async () => {
  await open("sched.dat", "-n", "it's $(id)");
  await goTo("time=1.0001,1.0002&what=delay&class=a;id");
  assert.match(await page.textContent("#command"), /explain -k 'a;id' /);
  assert.match(await page.textContent("#hint-command"), / -n 'it'\\''s \$\(id\)' /);
});

await test("gives the html command for the range in view where it has only sums", async () => {
  await open(sample, "--detail", "0");
  await follow(page.locator("#table-report a").first());
  await page.press("#timeline", "ArrowRight");
  assert.match(await page.innerText("#hint"), /Faded parts/);
  assert.deepEqual(await shownRange("#hint-command"), rangeOf((await address()).get("view")));
  const command = await page.textContent("#hint-command");
  paste(command);
  await page.goto(`file://${scratch}/${/-o (\S+)/.exec(command)[1]}`);
  await page.press("#timeline", ".");
  assert.match(await page.textContent("#reading"), /^Selected: /);
  assert.ok(await page.isHidden("#hint"));
});
