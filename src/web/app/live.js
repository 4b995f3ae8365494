// Follows the library's revision, which the server pushes.

import { request } from "./api.js";

const RETRY_MS = 1000;

/** @param {() => unknown} onChange Also called when the server goes away or comes back. */
export async function followLibrary(onChange) {
  /** @type {string | undefined} */
  let known;
  /** @param {string} revision */
  const take = (revision) => {
    document.body.classList.remove("unconfirmed");
    if (revision !== known) onChange();
    known = revision;
  };
  for (;;) {
    // A browser gives one site six connections, so a hidden tab gives its own up.
    while (document.hidden) await visibilityChange();
    const hidden = new AbortController();
    document.addEventListener("visibilitychange", () => hidden.abort(), { once: true, signal: hidden.signal });
    await listen(take, hidden.signal).catch(() => {});
    if (hidden.signal.aborted) {
      document.body.classList.add("unconfirmed");
    } else {
      hidden.abort();
      take("away");
      await new Promise((resolve) => setTimeout(resolve, RETRY_MS));
    }
  }
}

const visibilityChange = () => new Promise((resolve) => document.addEventListener("visibilitychange", resolve, { once: true }));

/**
 * EventSource cannot send the token, so the stream is read here.
 * @param {(revision: string) => void} take
 * @param {AbortSignal} signal
 */
async function listen(take, signal) {
  const { body } = await request("events", { signal });
  const reader = /** @type {ReadableStream} */ (body).pipeThrough(new TextDecoderStream()).getReader();
  for (let chunk = await reader.read(); !chunk.done; chunk = await reader.read()) {
    if (chunk.value.includes("data:")) take(chunk.value.split("data:").at(-1)?.trim() ?? "");
  }
}
