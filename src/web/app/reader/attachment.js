// An attachment in its note: its picture and its text, a page at a time.

import { call, pagesOf } from "../api.js";
import { element, present } from "../dom.js";
import { FILE_PROBLEMS, inPlainWords } from "../wording.js";

/** @typedef {import("../types.js").Tools["get-attachment"]["output"]} File */

const PICTURED = ["image", "drawing", "pdf"];
/** @type {Record<string, string>} */
const PAGE_NAMES = { presentation: "Slide", spreadsheet: "Sheet" };

/** @type {Map<string, number>} The page that the person has turned to. It outlives a redraw. */
const turnedTo = new Map();

export const forgetPages = () => turnedTo.clear();

/**
 * Its name, and the rest once that scrolls into sight.
 * @param {string} id
 * @param {string} name
 * @param {import("../types.js").Passage} [passage] The one that was found in the note.
 */
export function attachment(id, name, passage) {
  const found = passage?.attachment?.id === id ? passage : undefined;
  // An attachment's first passage starts with its name.
  const foundText = found?.text?.replace(`${found.attachment?.name}\n`, "");
  const viewer = element("div", { class: "viewer" });
  const label = element("span", { class: found ? "file found" : "file" }, name);

  /** @param {number} page */
  const show = async (page) => {
    turnedTo.set(id, page);
    const parts = await contents(id, page, foundText, show).catch((error) => [problem(inPlainWords(error).message)]);
    if (turnedTo.get(id) === page) viewer.replaceChildren(...present(parts));
  };
  const watcher = new IntersectionObserver(async (entries) => {
    if (!entries.some((entry) => entry.isIntersecting)) return;
    watcher.disconnect();
    const isFirstLook = !turnedTo.has(id);
    await show(turnedTo.get(id) ?? found?.attachment?.page ?? 1);
    if (found && isFirstLook) (viewer.querySelector("img") ? label : viewer.querySelector("mark"))?.scrollIntoView();
  });
  watcher.observe(label);
  return element("span", {}, label, viewer);
}

/** @param {string} text */
const problem = (text) => element("small", {}, text);

/**
 * @param {string} id
 * @param {number} page
 * @param {string | undefined} found The text to mark.
 * @param {(page: number) => unknown} turn
 */
async function contents(id, page, found, turn) {
  const file = await call("get-attachment", { id });
  // What Notes has read in a file is there even when the file is not.
  const obstacle = file.state in FILE_PROBLEMS && problem(FILE_PROBLEMS[file.state]);
  const picture = obstacle || (PICTURED.includes(file.type) && (await pictureOf(file, page)));
  const text = await textOf(file, page);
  const summary = element("summary", {}, file.type === "audio" ? "Transcript" : "Text");
  const details = element("details", {}, summary, element("div", { dir: "auto" }, ...marked(text, found)));
  details.open = Boolean(found) || (!picture && Boolean(file.pageCount));
  return [(file.pageCount ?? 1) > 1 && pager(file, page, turn), picture, text && details];
}

/**
 * @param {File} file
 * @param {number} page
 */
async function pictureOf({ id, name, pageCount }, page) {
  const result = await call("get-attachment", { id, format: "image", pages: pageCount ? String(page) : undefined }).catch(() => null);
  if (!result?.images) return problem("This picture cannot be shown here. Open the note in Notes.");
  const size = { width: String(result.width), height: String(result.height) };
  return element("img", { alt: name, ...size, src: `data:image/jpeg;base64,${result.images[0].base64}` });
}

/**
 * @param {File} file
 * @param {number} page
 */
async function textOf({ id, pageCount }, page) {
  const parts = await pagesOf(({ cursor }) => call("get-attachment", { id, cursor, pages: pageCount ? String(page) : undefined }));
  return parts.map((part) => part.content).join("").replace(/^\[\w+ \d+\]\n/, "").trim();
}

/**
 * @param {string} text
 * @param {string} [found]
 */
function marked(text, found) {
  const at = found ? text.indexOf(found) : -1;
  if (!found || at < 0) return [text];
  return [text.slice(0, at), element("mark", { class: "passage" }, found), text.slice(at + found.length)];
}

/**
 * @param {File} file
 * @param {number} page
 * @param {(page: number) => unknown} turn
 */
function pager({ type, pageCount = 1 }, page, turn) {
  const name = PAGE_NAMES[type] ?? "Page";
  /** @type {(label: string, sign: string, to: number) => HTMLElement} */
  const button = (label, sign, to) => {
    const made = element("button", { "aria-label": `${label} ${name.toLowerCase()}`, click: () => turn(to) }, sign);
    made.disabled = to < 1 || to > pageCount;
    return made;
  };
  const count = element("small", {}, `${name} ${page} of ${pageCount}`);
  return element("div", { class: "bar" }, button("Previous", "‹", page - 1), count, button("Next", "›", page + 1));
}
