// Searching, long lists, votes, keys and contrast.

import assert from "node:assert/strict";

import axe from "axe-core";

import { open, search, settled, visitor } from "./browser.js";

const { SAMPLE_URL, CROWD_URL } = process.env;
const { browser, visit } = await visitor(SAMPLE_URL);

visit("the formula answers at once, the scorer when typing stops, and weak hits stand apart", async (page) => {
  await settled(page);
  const asking = (rerank) => page.waitForRequest((request) => request.postDataJSON()?.query === "what am I allergic to" && request.postDataJSON().rerank === rerank);
  const stages = Promise.all([asking(false), asking(undefined)]);
  await page.getByRole("searchbox").fill("what am I allergic to");
  await stages;
  await settled(page);
  assert.deepEqual(await page.locator(".results > .row strong").allInnerTexts(), ["Allergies and vaccinations"]);
  await page.locator(".weak", { hasText: "Weaker matches" }).waitFor();
});

visit("Return at once opens the first note of the new list", async (page) => {
  await search(page, "boiler pressure", "Boiler");
  await search(page, "night train", "Night train");
});

visit("the folder Work is not Archive/Work", async (page) => {
  await page.getByLabel("folder", { exact: true }).selectOption({ label: "Work" });
  await settled(page);
  const places = await page.locator("main .row small").allInnerTexts();
  assert.ok(places.length && places.every((place) => place.startsWith("Work")), String(places));
});

async function showsAll(page, selector, total) {
  await page.locator(".more", { hasText: `of ${total}` }).waitFor();
  while ((await page.locator(selector).count()) < total) {
    await page.getByRole("button", { name: "Show more" }).click();
    await settled(page);
  }
  assert.equal(await page.getByRole("button", { name: "Show more" }).count(), 0);
}

visit(
  "a long list has a count, and more on demand",
  async (page) => {
    await showsAll(page, "main .row", 210);
    await open(page, "Entities");
    await showsAll(page, ".chips:first-of-type a", 71);
    await page.getByRole("link", { name: "Priya" }).click();
    await page.getByText("210 in all, from").waitFor();
    await showsAll(page, "main .row", 210);
  },
  { url: CROWD_URL },
);

visit(
  "a reload keeps what Show more has shown, and the place in it",
  async (page) => {
    await page.getByRole("button", { name: "Show more" }).click();
    await page.getByText("80 of 210").waitFor();
    await page.locator(".results").evaluate(async (list) => {
      await new Promise((resolve) => Object.assign(list, { onscroll: resolve, scrollTop: 4000 }));
    });
    await page.reload();
    await page.getByText("80 of 210").waitFor();
    assert.equal(await page.locator(".results").evaluate((list) => list.scrollTop), 4000);
  },
  { url: CROWD_URL },
);

visit("a hit opens in a new tab, and a page of another origin gets nothing", async (page) => {
  await search(page, "boiler pressure", "Boiler");
  const tab = await page.context().newPage();
  await tab.goto(page.url());
  await tab.locator("#note h1", { hasText: "Boiler" }).waitFor();
  await tab.goto(page.url().replace("127.0.0.1", "localhost"));
  await tab.locator("#note").getByText("no valid key").waitFor();
  const stranger = await browser.newPage();
  await stranger.goto(page.url());
  await stranger.locator("#note").getByText("no valid key").waitFor();
  await stranger.close();
});

visit("a dismissed card can be restored", async (page) => {
  await open(page, "Feed");
  await page.getByLabel("Less like this").last().click();
  await page.getByRole("button", { name: "Restore" }).waitFor();
  await page.reload();
  await page.getByRole("link", { name: "Dismissed cards (1)" }).click();
  await page.getByRole("button", { name: "Restore" }).click();
  await page.getByRole("button", { name: "Restore" }).waitFor({ state: "hidden" });
  await page.reload();
  await page.getByText("Nothing has been voted down").waitFor();
});

visit(
  "a vote that fails twice says so once",
  async (page) => {
    await open(page, "Feed");
    await page.route("**/api/vote", (route) => route.abort());
    for (const label of ["More like this", "Less like this"]) {
      await Promise.all([page.waitForEvent("requestfailed"), page.getByLabel(label).first().click()]);
    }
    await page.getByText("Your vote was not saved").waitFor();
    assert.equal(await page.getByText("Your vote was not saved").count(), 1);
  },
  { losesRequests: true },
);

visit("the keys 5 and 6 change the view twice", async (page) => {
  await page.getByRole("searchbox").blur();
  await page.keyboard.type("56");
  await page.getByRole("heading", { name: "Synthesize" }).waitFor();
  assert.equal(await page.getByRole("searchbox").inputValue(), "");
});

visit(
  "on a phone the map lists every topic, and a click zooms to one",
  async (page) => {
    await open(page, "Map");
    const topics = page.getByRole("group", { name: "Topics" }).getByRole("button");
    assert.equal(await topics.count(), (await page.locator("canvas").getAttribute("aria-label")).split(";").length);
    const before = await page.locator("canvas").screenshot();
    await topics.last().click();
    assert.ok(!before.equals(await page.locator("canvas").screenshot()));
  },
  { viewport: { width: 380, height: 700 } },
);

for (const colorScheme of ["light", "dark"]) {
  visit(
    `text has a contrast of 4.5 to 1 in the ${colorScheme} look`,
    async (page) => {
      await page.evaluate(axe.source);
      const check = async () => {
        await page.waitForFunction(() => !document.querySelector("[aria-busy=true]") && !document.getAnimations().length);
        const { violations, passes } = await page.evaluate(() => window.axe.run({ runOnly: ["color-contrast"] }));
        assert.deepEqual(violations.flatMap(({ nodes }) => nodes.map(({ html, any }) => `${html} ${any[0].message}`)), []);
        assert.ok(passes.length);
      };
      await search(page, "rye starter fold", "Sourdough loaf");
      await check();
      for (const view of ["Feed", "Map", "Bridges", "Entities", "Synthesize"]) {
        await open(page, view);
        await check();
      }
    },
    { colorScheme },
  );
}
