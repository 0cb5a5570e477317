// What the browser tests share: one page in Chromium, the programs, and a scratch folder.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import process from "node:process";
import { chromium } from "playwright-core";

const PATIENCE_MS = 60000;
const [executablePath, build, source] = process.argv.slice(2);
export const samples = `${source}/samples`;
export const scratch = mkdtempSync(`${tmpdir()}/kwork-web-`);
const options = { cwd: scratch, encoding: "utf8", stdio: "pipe", maxBuffer: 1 << 28 };
export const sample = `${samples}/x86-kwork.perf.data`;
const browser = await chromium.launch({ executablePath, args: ["--disable-gpu", "--disable-quic"] });
export const page = await browser.newPage({ viewport: { width: 1280, height: 900 } });
const complaints = [];

page.setDefaultTimeout(PATIENCE_MS);
page.on("console", (message) => complaints.push(message.text()));
page.on("pageerror", (error) => complaints.push(error.message));
page.on("request", (request) => /^(file|data):/.test(request.url()) || complaints.push(request.url()));

export function analyze(...words) {
  return execFileSync(`${build}/kwork-analyze`, words, options);
}

let pageCount = 0;

export async function open(...words) {
  const file = `${scratch}/${pageCount++}.html`;
  analyze("html", ...words, "-o", file);
  await page.goto(`file://${file}`);
}

export async function test(name, body) {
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

/** Gives two times in the trace's seconds as nanoseconds. */
export function rangeOf(text) {
  return text.split(",").map((seconds) => Number(seconds.replace(".", "")));
}

/** The --time of a command that the page shows. */
export async function shownRange(selector = "#command") {
  return rangeOf(/--time (\S+)/.exec(await page.textContent(selector))[1]);
}

export async function address() {
  return new URLSearchParams(await page.evaluate(() => location.hash.slice(1)));
}

export async function selectedRange() {
  return rangeOf((await address()).get("time"));
}

export async function shownWidth() {
  const [from, to] = await shownRange();
  return to - from;
}

export function timelinePixels() {
  return page.$eval("#timeline", (canvas) => canvas.toDataURL());
}

export function rowsFrom(...words) {
  return JSON.parse(analyze(...words, "--json"));
}

/** Runs a command line in a shell, as a reader who pastes it would. */
export function paste(command) {
  return execFileSync("sh", ["-c", `PATH="$0:$PATH"; ${command}`, build], options);
}

export async function pasteShown(selector = "#command") {
  return paste(await page.textContent(selector));
}

export function makeTrace(name, lines) {
  execFileSync(`${build}/tests/mktrace`, ["-o", name], { ...options, input: `${lines.join("\n")}\n` });
  return name;
}

/** Clicks a link to a place, and waits until the page has gone there. */
export async function follow(link) {
  const time = new URLSearchParams((await link.getAttribute("href")).slice(1)).get("time");
  await link.click();
  await page.waitForFunction((time) => /^#view=/.test(location.hash) && location.hash.includes(`time=${time}`), time);
}

/** Opens the page anew at an address. */
export async function goTo(hash) {
  const [file] = page.url().split("#");
  await page.goto("about:blank");
  await page.goto(`${file}#${hash}`);
}

/** Gives the texts that the timeline draws. */
export function drawnTexts() {
  return page.evaluate(() => {
    const context = document.getElementById("timeline").getContext("2d");
    const texts = [];
    context.fillText = (text) => texts.push(text);
    dispatchEvent(new Event("resize"));
    delete context.fillText;
    return texts;
  });
}

export async function finish() {
  await browser.close();
  rmSync(scratch, { recursive: true });
}
