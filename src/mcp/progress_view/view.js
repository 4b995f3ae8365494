// Speaks JSON-RPC to the client that frames it. A view gets no progress notifications, so it asks
// index-health, which starts no work.

const POLL_MS = 1000;

/** @type {Map<number, (message: any) => void>} */
const waiting = new Map();
let lastId = 0;
let isOver = false;

/** @param {object} message */
const send = (message) => parent.postMessage({ jsonrpc: "2.0", ...message }, "*");

/**
 * @param {string} method
 * @param {object} params
 * @returns {Promise<any>} The result, or undefined if the client refuses.
 */
function request(method, params) {
  return new Promise((resolve) => {
    waiting.set(++lastId, (message) => resolve(message.result));
    send({ id: lastId, method, params });
  });
}

/** @param {string} selector */
const find = (selector) => /** @type {HTMLElement} */ (document.querySelector(selector));

/** @param {any} index Its state is ready while files are still to be read. */
const stateOf = ({ state, progress }) => (state === "ready" && progress?.itemsDone < progress?.items ? "embedding" : state);

/** @param {any} result Of index-notes or index-health. */
function show(result) {
  if (result?.isError) {
    find("#state").textContent = "The notes could not be indexed";
    find("#detail").textContent = result.content?.[0]?.text ?? "";
    find("progress").hidden = isOver = true;
  } else if (result?.structuredContent) {
    const { notes, progress, reason } = result.structuredContent;
    const state = stateOf(result.structuredContent);
    const titles = { ready: `${notes.toLocaleString()} notes are ready to search`, embedding: `Indexing ${notes.toLocaleString()} notes…` };
    find("#state").textContent = titles[/** @type {"ready"} */ (state)] ?? "Search by meaning is not ready";
    find("#detail").textContent = reason ?? "";
    if (progress) find("progress").setAttribute("value", String(progress.items ? progress.itemsDone / progress.items : 1));
  }
  send({ method: "ui/notifications/size-changed", params: { height: document.body.offsetHeight } });
}

/** @param {any} context */
function adopt(context) {
  if (context?.theme) document.documentElement.style.colorScheme = context.theme;
}

let hasResult = false;
addEventListener("message", ({ source, data }) => {
  if (source !== parent) return;
  if (data.method === "ui/notifications/tool-result" || data.method === "ui/notifications/tool-cancelled") {
    hasResult = true;
    show(data.params);
  }
  if (data.method === "ui/notifications/host-context-changed") adopt(data.params);
  if (data.method === "ui/resource-teardown") isOver = true;
  if (data.method && "id" in data) send({ id: data.id, result: {} });
  if (!data.method) waiting.get(data.id)?.(data);
  if (!data.method) waiting.delete(data.id);
});

const hello = { protocolVersion: "2026-01-26", appInfo: { name: "index-progress", version: "1" }, appCapabilities: {} };
adopt((await request("ui/initialize", hello))?.hostContext);
send({ method: "ui/notifications/initialized" });

// The work goes on after the call has returned, and so does the view.
while (!isOver) {
  const health = await request("tools/call", { name: "index-health", arguments: {} });
  if (!health?.structuredContent || isOver) break;
  show(health);
  if (hasResult && stateOf(health.structuredContent) === "ready") break;
  await new Promise((resolve) => setTimeout(resolve, POLL_MS));
}

export {};
