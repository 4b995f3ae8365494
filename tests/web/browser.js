import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { after, test } from "node:test";

import { chromium, webkit } from "playwright-core";

/** WEBKIT=1 uses the one that `npx playwright-core install webkit` gives. */
export function launch() {
  if (process.env.WEBKIT) return webkit.launch();
  const executablePath = process.env.CHROMIUM ?? execFileSync("which", ["chromium"], { encoding: "utf8" }).trim();
  return chromium.launch({ executablePath, args: ["--disable-gpu", "--disable-quic"] });
}

/** Gives a way to write tests that also fail on any console error, dialog or outside request. */
export async function visitor(defaultUrl) {
  const browser = await launch();
  after(() => browser.close());
  const visit = (name, steps, { url = defaultUrl, losesRequests = false, ...options } = {}) =>
    test(name, async (context) => {
      const window = await browser.newContext({ viewport: { width: 1280, height: 800 }, ...options });
      context.after(() => window.close());
      const [page, problems] = [await window.newPage(), []];
      page.on("console", (message) => message.type() === "error" && !losesRequests && problems.push(message.text()));
      page.on("pageerror", (error) => problems.push(error.message));
      page.on("dialog", (dialog) => dialog.dismiss().then(() => problems.push("a dialog")));
      page.on("request", (request) => {
        const { origin, protocol } = new URL(request.url());
        if (protocol !== "data:" && origin !== new URL(url).origin) problems.push(request.url());
      });
      await page.goto(url);
      await steps(page);
      assert.deepEqual(problems, []);
    });
  return { browser, visit };
}

export const settled = (page) => page.locator('.results[aria-busy="false"]').waitFor();

export async function open(page, view) {
  await page.getByRole("navigation").getByRole("link", { name: view }).click();
  await page.locator("nav [aria-current]", { hasText: view }).waitFor();
  await settled(page);
}

/** Return opens the first hit, which must have this title. */
export async function search(page, query, title) {
  await page.getByRole("searchbox").fill(query);
  await page.keyboard.press("Enter");
  await page.locator("#note h1", { hasText: title }).waitFor();
}

/** Waits until the element lies inside the window. */
export async function inSight(locator) {
  const isInside = (part) => part.getBoundingClientRect().top >= 0 && part.getBoundingClientRect().top < innerHeight;
  await locator.page().waitForFunction(isInside, await locator.elementHandle());
}
