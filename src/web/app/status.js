// The state of the index, at the foot of the sidebar.

import { call } from "./api.js";
import { element, find } from "./dom.js";
import { aboutIndex, inPlainWords } from "./wording.js";

let lastTurn = 0;

export async function showStatus() {
  const turn = ++lastTurn;
  const { name, parts } = await status().catch((error) => ({ name: "away", parts: [inPlainWords(error).message] }));
  if (turn !== lastTurn) return;
  find("#progress").replaceChildren(...parts);
  find("#progress").className = name;
}

async function status() {
  const health = await call("index-health");
  const { state: name, notes, progress } = health;
  if (name === "keyword-only") return { name, parts: [aboutIndex(health) ?? ""] };
  if (!progress || progress.itemsDone === progress.items) return { name, parts: [`${notes.toLocaleString()} notes, up to date`] };
  const share = progress.itemsDone / progress.items;
  const files = progress.files ? `, ${progress.filesDone.toLocaleString()} of ${progress.files.toLocaleString()} files` : "";
  const bar = element("progress", { value: String(share), "aria-label": "Indexing" });
  return { name: "embedding", parts: [`Indexing, ${Math.floor(100 * share)}%${files}`, bar] };
}
