// The page follows the library, and heals.

import assert from "node:assert/strict";
import { once } from "node:events";
import { renameSync } from "node:fs";
import { createServer } from "node:http";
import { after } from "node:test";

import { open, search, settled, visitor } from "./browser.js";
import { Server } from "./server.js";

/** The user's language model. It is down while it has no answer. */
const model = { answer: "", requests: 0, stall: Promise.resolve() };
const endpoint = createServer(async (request, response) => {
  model.requests += 1;
  request.resume();
  await model.stall;
  response.writeHead(model.answer ? 200 : 503).end(JSON.stringify({ choices: [{ message: { content: model.answer } }] }));
});
await once(endpoint.listen(0, "127.0.0.1"), "listening");
after(() => endpoint.close());
const SETTINGS = `llm_url = "http://127.0.0.1:${endpoint.address().port}"\n`;

const server = new Server(process.env.LIVE_HOME);
server.configure(SETTINGS);
await server.start();
const { visit } = await visitor(server.url);

const leaves = (page, word) => page.waitForFunction((gone) => !document.body.textContent.includes(gone), word);
const folderMenu = (page) => page.getByLabel("folder", { exact: true });

for (const [title, word, hide] of [
  ["Diary", "quokka", () => server.set("Diary", "ZISPASSWORDPROTECTED")],
  ["Draft", "wombat", () => server.set("Draft", "ZMARKEDFORDELETION")],
  ["Salary", "numbat", () => server.configure(`${SETTINGS}exclude_folders = ["Private"]`)],
]) {
  visit(`the hidden note ${title} leaves the list and the reader`, async (page) => {
    await search(page, title, title);
    await page.locator("#note", { hasText: word }).waitFor();
    hide();
    const started = Date.now();
    await leaves(page, word);
    console.log(`${title} left the page after ${Date.now() - started} ms`);
    assert.match(await page.locator("#note .state").innerText(), /locked/);
  });
}

visit("a note that is closed leaves nothing in the page", async (page) => {
  await search(page, "Log", "Log");
  await page.locator("#note article").waitFor();
  await page.locator("#close").click();
  await page.locator("#note article").waitFor({ state: "detached" });
});

visit("an edit shows, and the scroll stays", async (page) => {
  await search(page, "Log", "Log");
  await page.locator("#note").evaluate((note) => (note.scrollTop = 300));
  server.edit("Log", "Longer log");
  await page.locator("#note article", { hasText: "A new last line" }).waitFor();
  assert.equal(await page.locator("#note").evaluate((note) => note.scrollTop), 300);
});

visit("the map keeps its zoom, and the remark on a refresh goes by itself", async (page) => {
  await open(page, "Map");
  await page.getByLabel("Zoom in").click();
  await page.evaluate(() => (document.querySelector("canvas").id = "before"));
  server.set("Spare", "ZMARKEDFORDELETION");
  await page.locator("#before").waitFor({ state: "detached" });
  await leaves(page, "being refreshed");
  assert.equal(await page.evaluate(async () => (await import("/results.js")).kept.get("chart").viewport.zoom), 1.5);
});

visit("a filter on a folder since excluded is dropped, and its menu entry too", async (page) => {
  await folderMenu(page).selectOption({ label: "Archive/Work" });
  await page.locator("main .row", { hasText: "Old plan" }).waitFor();
  server.configure(`${SETTINGS}exclude_folders = ["Archive"]`);
  await page.getByText("that filter is off").waitFor();
  await page.locator("main .row", { hasText: "New plan" }).waitFor();
  await leaves(page, "Archive/Work");
});

for (const [what, takeAway, bringBack] of [
  ["store", () => renameSync(server.store, `${server.store}.away`), () => renameSync(`${server.store}.away`, server.store)],
  ["server", () => server.stop(), () => server.start()],
]) {
  visit(
    `the page heals when the ${what} is back`,
    async (page) => {
      await folderMenu(page).selectOption({ label: "Work" });
      await search(page, "New plan", "New plan");
      await takeAway();
      await page.locator("#note").getByRole("alert").waitFor();
      await page.locator("main").getByRole("button", { name: "Try again" }).click();
      assert.ok(await page.locator("#progress").innerText());
      assert.ok(await folderMenu(page).inputValue());
      await bringBack();
      await page.locator("#note h1").waitFor();
      await page.getByText("up to date").waitFor();
      await folderMenu(page).locator("option:checked", { hasText: /^Work$/ }).waitFor({ state: "attached" });
    },
    { losesRequests: true },
  );
}

visit("while the model stalls the passages show, and coming back sends nothing again", async (page) => {
  let release;
  model.stall = new Promise((resolve) => (release = resolve));
  model.answer = "It needs:\n- Compost before the spring [1].\n- Compost for the allotment [1].\nThe notes do not say who digs it.";
  const asked = [];
  page.on("request", (request) => request.url().endsWith("/api/synthesize") && asked.push(request));
  await open(page, "Synthesize");
  await page.getByRole("searchbox").fill("what does the allotment need before the spring?");
  await page.keyboard.press("Enter");
  await page.locator(".source .row", { hasText: "Compost" }).waitFor();
  await open(page, "Entities");
  await page.goBack();
  await page.getByText("is writing an answer").waitFor();
  release();
  await page.locator(".answer p", { hasText: "do not say" }).waitFor();
  assert.deepEqual(await page.locator(".answer ul > li").allInnerTexts(), ["Compost before the spring [1].", "Compost for the allotment [1]."]);
  assert.equal(await page.locator(".answer :is(.problem, .unsupported)").count(), 0);
  assert.equal(asked.length, 1);
  model.answer = "";
});

visit("Gather tries again, citations are links, and a locked source leaves the answer", async (page) => {
  await open(page, "Synthesize");
  await page.getByRole("searchbox").fill("the allotment");
  await page.keyboard.press("Enter");
  await page.getByText("answered 503").waitFor();
  model.answer = "**Summary:**\nThe allotment needs compost [1, 2]. The allotment needs seeds [1-2].";
  await page.getByRole("button", { name: "Gather" }).click();
  await page.locator(".answer b", { hasText: "Summary:" }).waitFor();
  assert.deepEqual(await page.locator(".answer a").allInnerTexts(), ["[1]", "[2]", "[1]", "[2]"]);
  assert.equal(await page.locator(".answer .problem").count(), 0);

  const asked = model.requests;
  const redrawn = page.waitForResponse(/get-note/);
  server.set("Longer log", "ZMARKEDFORDELETION");
  await redrawn;
  await settled(page);
  assert.equal(model.requests, asked);

  model.answer = "Nothing.";
  server.set("Compost", "ZISPASSWORDPROTECTED");
  await leaves(page, "compost");

  model.answer = "The allotment needs a quince [1].";
  await page.getByRole("button", { name: "Gather" }).click();
  await page.locator(".answer", { hasText: "quince" }).waitFor();
  model.answer = "Nothing.";
  server.trash(await page.locator(".source [data-note]").first().getAttribute("data-note"));
  await leaves(page, "quince");
});

visit(
  "a model that cannot be had is told in a person's words",
  async (page) => {
    await server.stop();
    await server.start({ APPLENOTES_MODEL_DIR: server.home });
    await page.locator(".remark", { hasText: "Only exact words are found" }).waitFor();
    assert.doesNotMatch(await page.locator("body").innerText(), /:\/\/|model_dir/);
  },
  { losesRequests: true },
);
