// Drives the built site in Chromium. With SCREENSHOTS set to a folder, it also leaves pictures there.

import assert from "node:assert/strict";
import { execSync } from "node:child_process";
import { readFileSync, readdirSync } from "node:fs";
import process from "node:process";
import { after, test } from "node:test";
import { gzipSync } from "node:zlib";
import { context } from "esbuild";
import { chromium } from "playwright-core";

const server = await context({});
const site = `http://127.0.0.1:${(await server.serve({ servedir: "dist", host: "127.0.0.1", port: 0 })).port}/`;
const executablePath = execSync("command -v chromium", { encoding: "utf8" }).trim();
const browser = await chromium.launch({ executablePath, args: ["--disable-quic"] });
after(() => Promise.all([browser.close(), server.dispose()]));

async function visit(address = site, options = {}) {
  const page = await browser.newPage({ permissions: ["clipboard-write"], ...options });
  page.setDefaultTimeout(150_000);
  page.on("pageerror", (error) => assert.fail(error));
  page.on("request", (request) => assert.ok(request.url().includes(site), request.url()));
  await page.goto(address);
  await page.locator("#assertions li").first().waitFor();
  return page;
}

async function type(page, script) {
  await page.locator(".cm-content").click();
  await page.keyboard.press("Control+A");
  await page.keyboard.insertText(script);
}

const badge = (page, status) => page.locator(`#assertions .${status}`).first();

test("the site is under 2 MB compressed", () => {
  const sizes = readdirSync("dist").map((name) => gzipSync(readFileSync(`dist/${name}`)).length);
  assert.ok(sizes.reduce((sum, size) => sum + size) < 2_000_000, String(sizes));
});

test("an example is checked, and its counterexample is the report's", async () => {
  for (const [name, width, colorScheme] of [["desktop", 1400, "light"], ["phone", 400, "dark"]]) {
    const page = await visit(site, { viewport: { width, height: 850 }, colorScheme });
    await page.click("#check");
    await badge(page, "passed").waitFor();
    assert.deepEqual(await page.locator("#assertions .badge").allTextContents(), ["failed", "passed"]);
    const report = page.frameLocator("#report");
    await report.getByRole("button", { name: "Back" }).click();
    assert.equal(await report.locator("output").textContent(), "step 1 of 2");
    if (process.env.SCREENSHOTS) await page.screenshot({ path: `${process.env.SCREENSHOTS}/${name}.png`, fullPage: true });
  }
});

test("errors are marked, and work survives a reload, an example and a link", async () => {
  const page = await visit();
  await type(page, "{- 🙂 -} P = missing -> P");
  assert.equal(await page.locator(".cm-lintRange-error").textContent(), "missing");
  await type(page, "channel mine\nassert mine -> STOP :[deadlock free]");
  await page.selectOption("#examples", "vending.csp");
  await page.reload();
  await page.locator("#assertions").getByText("mine -> STOP").waitFor();
  await page.click("#share");
  assert.match(await (await visit(page.url())).locator("#assertions").textContent(), /mine -> STOP/);
});

test("a probe is stepped by clicking, and shows hidden events", async () => {
  const page = await visit();
  await type(page, "channel go, in\nA = go -> in -> STOP\nB = in -> B\nP = (A [| {in} |] B) \\ {in}");
  await page.fill("#process", "P");
  await page.getByRole("button", { name: "Start" }).click();
  await page.locator("#probe").getByRole("button", { name: "go" }).click();
  await page.locator("#probe").getByRole("button", { name: "τ (in)" }).click();
  await page.locator("#probe").getByText("deadlock").waitFor();
  await page.click("#back");
  await page.locator("#probe").getByText("after <go>").waitFor();
});

test("endless work shows progress, can be stopped, and leaves the page usable", async () => {
  const page = await visit();
  const assertions = ["Count(0)", "up -> Count(depth(0))", "RUN({up})"].map((it) => `assert ${it} :[deadlock free]`);
  await type(page, `channel up\nCount(n) = n >= 0 & up -> Count(n + 1)\ndepth(n) = 1 + depth(n + 1)\n${assertions.join("\n")}`);
  const press = (text) => page.locator("#assertions").getByText(text).click();
  await press("Count(0)");
  await page.locator("#progress").getByText("states").waitFor();
  await page.click("#stop");
  await badge(page, "undecided").waitFor();
  await press("depth(0)");
  await page.locator("#assertions li:nth-child(2) :is(.undecided, .error)").waitFor();
  await press("RUN");
  await badge(page, "passed").waitFor();
});
