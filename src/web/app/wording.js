// The tools speak to an assistant. These are the words for a person.

import { Failure } from "./api.js";
import { remark } from "./dom.js";

/** A sentence that names a tool or an argument, or holds an address. */
const FOR_AN_ASSISTANT = /\b(?:get|list|find|search|index|save)-[a-z]+|\bcursor\b|:\/\//;

/** @param {unknown} error */
export function inPlainWords(error) {
  if (!(error instanceof Failure)) return new Failure("Something went wrong on this page.", "Reload it.");
  const message = FOR_AN_ASSISTANT.test(error.message) ? "That did not work." : error.message;
  return new Failure(message, FOR_AN_ASSISTANT.test(error.nextStep) ? "" : error.nextStep);
}

/** @param {{ state: string, reason?: string }} index */
export function aboutIndex({ state, reason }) {
  if (state !== "keyword-only") return reason;
  if (reason?.includes("being downloaded")) return "Search by meaning starts once its model is downloaded.";
  return "Only exact words are found, since the language model is missing. Go online, and run “applenotes index”.";
}

/** @param {{ index?: { state: string, reason?: string }, warnings?: string[] }} result */
export function remarks({ index, warnings = [] }) {
  const texts = [index && aboutIndex(index), ...warnings.filter((text) => !FOR_AN_ASSISTANT.test(text))];
  return texts.map((text) => text && remark(text));
}

/** @type {Record<string, string>} By an attachment's state. */
export const FILE_PROBLEMS = {
  "not-downloaded": "It is not on this Mac yet. Open the note in Notes to download it.",
  encrypted: "It is protected by a password.",
  "too-large": "It is too large to show here.",
  damaged: "The file cannot be read.",
};
