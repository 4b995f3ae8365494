// The reader shows what was found.

import assert from "node:assert/strict";

import { inSight, open, search, visitor } from "./browser.js";

const { visit } = await visitor(process.env.SAMPLE_URL);

visit("a hit and a source open at their passage, marked", async (page) => {
  const passage = page.locator("#note mark.passage", { hasText: "harpsichord" });
  await search(page, "harpsichord", "Minutes");
  await inSight(passage);
  assert.equal(await page.locator("#note mark.passage").count(), 1);

  await open(page, "Synthesize");
  await page.getByRole("searchbox").fill("who tunes the harpsichord?");
  await page.keyboard.press("Enter");
  await page.locator(".source .row", { hasText: "Minutes" }).first().click();
  await inSight(passage);
});

visit("a card opens its note at the quotation", async (page) => {
  await open(page, "Feed");
  await page.locator(".card blockquote a").first().click();
  await inSight(page.locator("#note mark.passage").first());
});

visit("a PDF opens at the hit's page, large, with paging", async (page) => {
  await search(page, "ferritin", "Follow-up");
  await page.getByText("Page 2 of 2").waitFor();
  assert.ok((await page.locator("#note img").boundingBox()).height > 600);
  await page.getByLabel("Previous page").click();
  await page.getByText("Page 1 of 2").waitFor();
});

visit("a scan opens at the hit's page", async (page) => {
  await search(page, "guarantee certificate", "Papers");
  await page.getByText("Page 2 of 2").waitFor();
  assert.equal(await page.locator("#note img").getAttribute("width"), "200");
});

visit("a transcript and a document can be read", async (page) => {
  await search(page, "Onboarding thoughts", "Onboarding thoughts");
  await page.getByText("Transcript").click();
  assert.ok((await page.locator("#note details div").innerText()).length > 50);
  await search(page, "zeppelin", "Letter");
  await page.locator("#note details mark.word", { hasText: "zeppelin" }).waitFor();
});

visit("every picture shows, also past the fortieth", async (page) => {
  await search(page, "Album", "Album");
  // Each picture that loads pushes the last one further down.
  await page.waitForFunction(() => {
    [...document.querySelectorAll("#note .file")].at(-1).scrollIntoView();
    return document.querySelector('#note img[alt="picture 44.png"]');
  });
});

visit("a wikilink is a link", async (page) => {
  await search(page, "Dinner party on Saturday", "Dinner party");
  await page.locator("#note article").getByRole("link", { name: "Gazpacho" }).click();
  await page.locator("#note h1", { hasText: "Gazpacho" }).waitFor();
});

visit("headings, dashes, indents, alignment and a snippet's table look as in Notes", async (page) => {
  await search(page, "Styles", "Styles");
  const style = (selector, name) => page.locator(`#note article ${selector}`).evaluate((part, own) => getComputedStyle(part)[own], name);
  assert.ok(parseFloat(await style("h2", "fontSize")) > parseFloat(await style("h3", "fontSize")));
  assert.match(await style("li", "listStyleType"), /–/);
  assert.ok(parseFloat(await style("> div:has-text('indented')", "marginInlineStart")) > 20);
  assert.match(await style("> div:has-text('centred')", "textAlign"), /center/);
  await search(page, "Cetirizine", "Medicines");
  assert.deepEqual(await page.locator("main .row").first().locator("td:first-child").allInnerTexts(), ["What", "Cetirizine"]);
});

visit("a link to a note that is gone says so in a person's words", async (page) => {
  await page.evaluate(() => (location.hash = "#/search?note=nothing"));
  await page.getByText("This note is no longer here").waitFor();
  assert.doesNotMatch(await page.locator("#note").innerText(), /\bid\b|-notes/);
});
