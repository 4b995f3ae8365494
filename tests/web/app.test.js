// Drives the web app in Chromium. tests/it/web.rs starts the servers.

import assert from "node:assert/strict";
import { test } from "node:test";
import { open, search, settled, visitor } from "./browser.js";

const { SAMPLE_URL, EMPTY_URL } = process.env;
const VIEWS = ["Search", "Feed", "Map", "Bridges", "Entities", "Synthesize"];
const { browser, visit } = await visitor(SAMPLE_URL);

visit("search highlights, filters, and shows the note with its related ones", async (page) => {
  assert.ok(!page.url().includes("token"));
  await page.getByText(/notes, up to date/).waitFor();
  await search(page, "rye starter fold", "Sourdough loaf");
  assert.ok(await page.locator("main .row mark").count());
  await page.locator("#note td", { hasText: "Rye flour" }).waitFor();
  await page.locator("#related .row", { hasText: "Pizza dough" }).waitFor();
  assert.match(await page.getByRole("link", { name: "Open in Notes" }).getAttribute("href"), /notes:/);

  await search(page, "packing list", "Packing list");
  assert.equal(await page.locator('#note .tick.done').count(), 3);
  await search(page, "brake pads", "Bike");
  await page.waitForFunction(() => document.querySelector("#note img")?.naturalWidth === 320);

  await page.getByLabel("folder", { exact: true }).selectOption({ label: "Recipes" });
  await settled(page);
  const places = await page.locator("main .row small").allInnerTexts();
  assert.ok(places.length && places.every((place) => place.startsWith("Recipes")), String(places));
});

visit("a note full of markup stays text in every view", async (page) => {
  await search(page, "quokka", "<img src=x");
  const text = await page.locator("#note article").innerText();
  for (const typed of ["<script>alert(2)</script>", "<td>cell", "<input autofocus", "trap"]) assert.ok(text.includes(typed), typed);
  const links = await page.locator("#note article a").evaluateAll((all) => all.map((link) => link.protocol));
  assert.deepEqual(links, ["https:"]);
  const live = "body :is(script, style, iframe, [onerror], [onload], [onfocus], [onmouseover]), main img, #note img";
  assert.equal(await page.locator(live).count(), 0);
  for (const view of VIEWS) {
    await open(page, view);
    assert.equal(await page.locator(live).count(), 0, view);
  }
  await open(page, "Entities");
  await page.getByRole("link", { name: "Mercedes Okafor" }).click();
  await page.locator("main .row", { hasText: "<svg onload=alert(5)>" }).waitFor();
  assert.equal(await page.locator(live).count(), 0);
});

visit("the keyboard and the back button go everywhere", async (page) => {
  await settled(page);
  await page.keyboard.press("ArrowDown");
  await page.locator("#note article").waitFor();
  await page.keyboard.press("Escape");
  await page.locator("#note").waitFor({ state: "hidden" });
  await page.keyboard.press("4");
  await page.getByRole("heading", { name: "Bridges" }).waitFor();
  await page.locator(".card:has(blockquote) .span a").first().press("Enter");
  await page.locator("#note article").waitFor();
  await page.goBack();
  await page.locator("#note").waitFor({ state: "hidden" });
  await page.goBack();
  await page.getByRole("search").waitFor();
});

visit("a vote in the feed is kept", async (page) => {
  await open(page, "Feed");
  await page.getByLabel("More like this").first().click();
  await page.locator('[aria-pressed="true"]').waitFor();
  await page.reload();
  await page.locator('[aria-label="More like this"][aria-pressed="true"]').waitFor();
});

visit("the map zooms, names neighbours and opens a note", async (page) => {
  await open(page, "Map");
  const canvas = page.locator("canvas");
  const before = await canvas.screenshot();
  await page.getByLabel("Zoom in").click();
  assert.ok(!before.equals(await canvas.screenshot()));
  await page.getByLabel("Zoom out").click();
  const box = await canvas.boundingBox();
  for (let step = 0; !(await page.locator(".caption").innerText()).includes(", near "); step++) {
    assert.ok(step < 400, "no note under the pointer");
    await page.mouse.move(box.x + (box.width * (step % 40)) / 40, box.y + box.height / 2 + 20 * Math.floor(step / 40));
  }
  await canvas.press("ArrowRight");
  await canvas.press("Enter");
  await page.locator("#note .bar").waitFor();
});

visit("synthesize numbers its sources", async (page) => {
  await open(page, "Synthesize");
  await page.getByRole("searchbox").fill("my iron levels");
  await page.keyboard.press("Enter");
  await page.locator(".source .row", { hasText: /\[\d\] Blood test results/ }).waitFor();
});

visit(
  "a narrow, dark window fits every view",
  async (page) => {
    for (const view of VIEWS) {
      await open(page, view);
      assert.ok(await page.locator("html, .results").evaluateAll((all) => all.every((part) => part.scrollWidth <= 380)), view);
    }
    assert.equal(await page.evaluate(() => getComputedStyle(document.body).color), "rgb(242, 242, 244)");
    await open(page, "Search");
    await search(page, "boiler", "Boiler");
    await page.getByLabel("Close the note").click();
    await page.getByRole("searchbox").waitFor();
  },
  { viewport: { width: 380, height: 700 }, colorScheme: "dark" },
);

visit(
  "an empty library says what to do",
  async (page) => {
    for (const view of VIEWS) {
      await open(page, view);
      assert.match(await page.locator("main .state").innerText(), /Write|Type/, view);
    }
  },
  { url: EMPTY_URL },
);

visit("a tab without the token says what to do", (page) => page.getByRole("alert").getByText("Open the whole address").waitFor(), {
  url: new URL(SAMPLE_URL).origin,
});

test("the progress view follows index-health inside a client's frame", async () => {
  const { origin, hash } = new URL(SAMPLE_URL);
  const ask = async (method, params) => {
    const response = await fetch(`${origin}/mcp`, {
      method: "POST",
      headers: { Authorization: `Bearer ${hash.split("=")[1]}`, "Content-Type": "application/json", Accept: "application/json, text/event-stream" },
      body: JSON.stringify({ jsonrpc: "2.0", id: 1, method, params }),
    });
    return JSON.parse(/\{.*\}/.exec(await response.text())[0]).result;
  };
  const uri = (await ask("tools/list")).tools.find((tool) => tool.name === "index-notes")._meta.ui.resourceUri;
  const page = await browser.newPage();
  await page.exposeFunction("ask", ask);
  await page.evaluate((source) => {
    addEventListener("message", async ({ source: view, data: { id, method, params } }) => {
      if (id) view.postMessage({ jsonrpc: "2.0", id, result: method === "tools/call" ? await window.ask(method, params) : {} }, "*");
    });
    document.body.append(Object.assign(document.createElement("iframe"), { sandbox: "allow-scripts", srcdoc: source }));
  }, (await ask("resources/read", { uri })).contents[0].text);
  await page.frameLocator("iframe").getByText(/\d+ notes are ready to search/).waitFor();
});
