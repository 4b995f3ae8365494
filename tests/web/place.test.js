// The reader shows the line that was found, and keeps its place.

import assert from "node:assert/strict";

import { inSight, search, settled, visitor } from "./browser.js";
import { Server } from "./server.js";

const server = await new Server(process.env.EVERYDAY_HOME).start();
const { visit } = await visitor(server.url);

const line = (page) => page.locator("#note mark.passage");
const top = async (locator) => Math.round((await locator.boundingBox()).y);
const scrollOf = (page) => page.locator("#note").evaluate((note) => note.scrollTop);

visit("a row and the reader show the one line of 300, with its word marked", async (page) => {
  await search(page, "theremin", "Jottings");
  assert.match(await page.locator("main .row p").first().innerText(), /^buy a theremin/);
  assert.deepEqual(await line(page).allInnerTexts(), ["buy a theremin for the shed"]);
  assert.deepEqual(await page.locator("#note mark.word").allInnerTexts(), ["theremin"]);
  await inSight(line(page));
});

visit("a short note has only its words marked", async (page) => {
  await search(page, "mangle", "Bike lock");
  assert.deepEqual(await page.locator("#note article mark").allInnerTexts(), ["mangle"]);
});

visit("a photo has its room before it loads, so the line stays", async (page) => {
  let release;
  const held = new Promise((resolve) => (release = resolve));
  await page.route("**/api/get-attachment", (route) => held.then(() => route.continue()));
  await search(page, "capercaillie", "Outing");
  await inSight(line(page));
  const [before, room] = [await top(line(page)), await page.locator("#note .room").boundingBox()];
  release();
  await page.locator("#note img").waitFor();
  assert.ok(Math.abs((await top(line(page))) - before) <= 1);
  assert.ok(Math.abs((await page.locator("#note img").boundingBox()).height - room.height) <= 1);
});

visit("a PDF has the line marked on its page, and can be enlarged", async (page) => {
  await search(page, "rinse aid", "Manual");
  const region = page.locator("#note .region:not(.word)");
  await inSight(region);
  assert.equal(await page.locator("#note .region.word").count(), 2);
  const [sheet, mark] = [await page.locator("#note img").boundingBox(), await region.boundingBox()];
  // It is the 36th line, and each is 18 points below the last.
  assert.ok(Math.abs((mark.y + mark.height / 2 - sheet.y) / sheet.height - (52 + 36 * 18) / 842) < 0.01);
  await page.getByRole("button", { name: "Enlarge" }).click();
  assert.ok((await page.locator("#note img").boundingBox()).width > 1.9 * sheet.width);
});

visit("one key goes from a hit to the reader, and turning a page keeps the focus", async (page) => {
  const focused = () => page.evaluate(() => document.activeElement.ariaLabel);
  await page.getByRole("searchbox").fill("rinse aid");
  await page.locator("main .row mark", { hasText: "rinse" }).waitFor();
  await settled(page);
  await page.keyboard.press("ArrowDown");
  await page.keyboard.press("Enter");
  assert.equal(await focused(), "Note");
  await page.getByText("Page 2 of 3").waitFor();
  await page.getByLabel("Next page").press("Enter");
  await page.getByText("Page 3 of 3").waitFor();
  assert.equal(await focused(), "Next page");
});

visit(
  "a narrow window has a way back in sight",
  async (page) => {
    await search(page, "theremin", "Jottings");
    await inSight(line(page));
    assert.ok((await scrollOf(page)) > 500);
    await inSight(page.getByText("Back", { exact: true }));
  },
  { viewport: { width: 900, height: 700 } },
);

visit(
  "a save, a restart and a reload keep the page of a PDF and the scroll",
  async (page) => {
    await search(page, "rinse aid", "Manual");
    await page.getByLabel("Previous page").click();
    await page.getByText("Page 1 of 3").waitFor();
    await page.locator("#note").evaluate((note) => (note.scrollTop = 200));
    const restart = async () => {
      await server.stop();
      await page.locator("#note").getByRole("alert").waitFor();
      await server.start();
    };
    for (const disturb of [() => server.set("Spare", "ZMARKEDFORDELETION"), restart, () => page.reload()]) {
      await Promise.all([page.waitForResponse(/overlay/), disturb()]);
      await page.locator('#reading[aria-busy="false"]').getByText("Page 1 of 3").waitFor();
      assert.equal(await scrollOf(page), 200);
    }
  },
  { losesRequests: true },
);

visit("the mark follows an edit above its line, and goes with its line", async (page) => {
  await search(page, "theremin", "Jottings");
  await inSight(line(page));
  server.edit("Jottings", "More jottings");
  await page.locator("#note article", { hasText: "A line above" }).waitFor();
  assert.deepEqual(await line(page).allInnerTexts(), ["buy a theremin for the shed"]);
  await inSight(line(page));
  server.edit("Jottings", "Fewer jottings");
  await page.locator("#note h1", { hasText: "Fewer jottings" }).waitFor();
  assert.equal(await line(page).count(), 0);
});
