// Scraps, lists and facts that change, in the lists and in the connections.

import assert from "node:assert/strict";
import { test } from "node:test";

import { open, search, settled, visitor } from "./browser.js";
import { Server } from "./server.js";

const server = await new Server(process.env.EVERYDAY_HOME).start();
const { browser, visit } = await visitor(server.url);

const rowOf = (page, title) => page.locator("main .row", { has: page.locator("strong", { hasText: title }) });

visit("a row does not lead with a line of tags", async (page) => {
  const shown = await page.evaluate(async () => (await import("/rows.js")).snippet("Heat the steel.\n#baking", ["baking"])[0].textContent);
  assert.equal(shown, "Heat the steel. · #baking");
});

visit("a row shows a line that starts with a long run of #", async (page) => {
  const line = `${"#".repeat(80)} rule`;
  assert.equal(await page.evaluate(async (text) => (await import("/rows.js")).snippet(text)[0].textContent, line), line);
});

visit("the start screen has ticks, tables and whole words", async (page) => {
  await settled(page);
  assert.equal(await rowOf(page, "Chores").locator(".tick").count(), 1);
  assert.match(await rowOf(page, "Chores").locator("p").textContent(), / (sweep|the|yard|and|steps)…$/);
  assert.deepEqual(await rowOf(page, "Sizes").locator("td").allInnerTexts(), ["Who", "Shoe", "Lena", "31"]);
  assert.doesNotMatch(await page.locator(".results").innerText(), /\[[ x]\]/);
});

visit("text has its colour, and a wrapped item hangs beside its circle", async (page) => {
  await search(page, "Dye", "Dye");
  const colourOf = (text) => page.locator("#note article").getByText(text).evaluate((part) => getComputedStyle(part).color);
  assert.equal(await colourOf("madder red"), "rgb(255, 0, 0)");
  assert.notEqual(await colourOf("plain again"), "rgb(255, 0, 0)");

  await search(page, "Chores", "Chores");
  const { starts, circle } = await page.locator("#note li").first().evaluate((item) => {
    const text = document.createRange();
    text.selectNode(item.lastChild);
    return { starts: [...text.getClientRects()].map(({ left }) => left), circle: item.firstChild.getBoundingClientRect().right };
  });
  assert.ok(starts.length > 1 && starts.every((left) => left > circle), `${starts} ${circle}`);
});

visit("a hit and its note link to the note that may replace them, and a timeline has both in order", async (page) => {
  await page.getByRole("searchbox").fill("when do the bins go out");
  await page.locator("main .newer").getByRole("link", { name: "Bins now Friday" }).waitFor();
  await rowOf(page, "Bins tuesday").click();
  await page.locator("#reading .newer").getByRole("link", { name: "Bins now Friday" }).click();
  await page.locator("#note h1", { hasText: "Bins now Friday" }).waitFor();
  await page.getByLabel("Order").selectOption({ label: "Timeline" });
  await page.locator(".results > h2", { hasText: "2021" }).waitFor();
  assert.deepEqual(await page.locator(".results > :is(h2, .row)").evaluateAll((all) => all.map((part) => part.firstChild.textContent)), [
    "2021",
    "Bins tuesday",
    "2025",
    "Bins now Friday",
  ]);
});

visit("a person has the notes that name them in a list and in lower case", async (page) => {
  await open(page, "Entities");
  await page.locator("h2:text-is('People') + .chips").getByRole("link", { name: /^Simon\s*4$/ }).click();
  await rowOf(page, "Van").waitFor();
  assert.deepEqual((await page.locator("main .row strong").allInnerTexts()).sort(), ["Debts", "Guests", "Sweepstake", "Van"]);
});

visit("the feed has one card for the lists, and cards for a replacement and for loose notes", async (page) => {
  await open(page, "Feed");
  assert.equal(await page.locator(".card", { hasText: "Shopping" }).count(), 1);
  await page.getByRole("heading", { name: "4 lists look like “Shopping”" }).waitFor();
  await page.getByRole("heading", { name: "“Bins now Friday” may replace “Bins tuesday”" }).waitFor();
  await page.locator(".card", { hasText: "may belong in Recipes" }).getByRole("link", { name: "Risotto" }).click();
  await page.locator("#note h1", { hasText: "Risotto" }).waitFor();
});

const chart = (page) =>
  page.evaluate(async () => {
    const { points, topics, marked } = (await import("/results.js")).kept.get("chart");
    return { places: points.map(({ id, x, y }) => `${id} ${x} ${y}`), labels: topics.map(({ label }) => label).sort(), marked };
  });

visit("a chosen topic is marked and listed, and a title opens its note", async (page) => {
  await open(page, "Map");
  await page.getByRole("group", { name: "Topics" }).getByRole("button", { name: "Shopping" }).click();
  await page.getByRole("region", { name: "Notes of Shopping" }).getByRole("link", { name: "Shopping" }).first().click();
  await page.locator("#note h1", { hasText: "Shopping" }).waitFor();
  assert.notEqual((await chart(page)).marked, undefined);
});

visit("a new note moves no dot of the map and renames no topic", async (page) => {
  await open(page, "Map");
  const before = await chart(page);
  server.set("Late", "ZMARKEDFORDELETION", 0);
  let after = before;
  while (after.places.length === before.places.length) after = await page.waitForTimeout(100).then(() => chart(page));
  assert.deepEqual(after.places.filter((place) => !place.startsWith("Late")), before.places);
  assert.deepEqual(after.labels, before.labels);
});

test("the progress of a first index only rises, and counts the files", async () => {
  const [page, fresh] = [await browser.newPage(), await new Server(process.env.UNREAD_HOME).start()];
  await page.addInitScript(() => {
    window.seen = [];
    const record = () => window.seen.push(document.querySelector("#progress")?.textContent ?? "");
    new MutationObserver(record).observe(document, { childList: true, subtree: true });
  });
  await page.goto(fresh.url);
  await page.getByText("up to date").waitFor({ timeout: 120_000 });
  const health = await page.evaluate(async () => (await import("/api.js")).call("index-health"));
  assert.ok(health.progress.filesDone === 30 && !health.filesPending);
  const steps = (await page.evaluate(() => window.seen)).filter((text) => text.startsWith("Indexing"));
  const shares = steps.map((text) => Number(/(\d+)%, \d+ of 30 files/.exec(text)[1]));
  assert.ok(shares.length > 0);
  assert.deepEqual(shares, [...shares].sort((a, b) => a - b));
});
