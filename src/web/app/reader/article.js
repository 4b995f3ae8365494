// A note's HTML is built anew from a list of elements and attributes, so nothing else in it can be live.

import { element, tick } from "../dom.js";
import { noteLink } from "../rows.js";
import { attachment } from "./attachment.js";

/** @typedef {import("../types.js").Tools["get-note"]["output"]} Note */
/** @typedef {import("../types.js").Passage} Passage */

const KEPT = new Set("div h1 h2 h3 blockquote pre ul ol li table tbody tr td br hr b i u s mark sup sub span".split(" "));
const RUNS_CODE = ["javascript:", "vbscript:", "data:", "blob:"];
const NOTE_LINK = /^(?:(?:mobile)?notes:\/\/showNote\?identifier=|applenotes:note\/)([\w-]+)/i;
const WIKILINK = /\[\[([^[\]\n]+)\]\]/;
const LETTER = /[\p{Alphabetic}\p{N}]/gu;

/**
 * @param {Note} note
 * @param {Passage} [passage]
 */
export function article(note, passage) {
  // The page's policy forbids a style attribute, even in a document that is only parsed.
  const html = note.content.replaceAll('<span style="white-space:pre-wrap">', "<span>");
  const { body } = new DOMParser().parseFromString(html, "text/html");
  return element("article", { dir: "auto" }, ...[...body.childNodes].flatMap((node) => rebuilt(node, note, passage)));
}

/**
 * @param {Node} node
 * @param {Note} note
 * @param {Passage} [passage]
 * @returns {(Node | string)[]}
 */
function rebuilt(node, note, passage) {
  const text = node.textContent ?? "";
  if (!(node instanceof HTMLElement)) return node.parentElement?.closest("pre, a") ? [text] : withWikilinks(text, note);
  if (node.dataset.attachment) return [attachment(node.dataset.attachment, text, passage)];
  if (node.localName === "input") return [tick(node.hasAttribute("checked"))];

  const children = [...node.childNodes].flatMap((child) => rebuilt(child, note, passage));
  const href = node.getAttribute("href") ?? "";
  const linked = NOTE_LINK.exec(href);
  if (linked) return [noteLink({ id: linked[1] }, ...children)];
  if (URL.canParse(href) && !RUNS_CODE.includes(new URL(href).protocol)) {
    return [element("a", { href, target: "_blank", rel: "noreferrer" }, ...children)];
  }
  const made = element(/** @type {"span"} */ (KEPT.has(node.localName) ? node.localName : "span"), {}, ...children);
  for (const name of ["class", "dir", "value", "align"].filter((name) => node.hasAttribute(name))) {
    made.setAttribute(name, node.getAttribute(name) ?? "");
  }
  if (node.dataset.indent) made.style.marginInlineStart = `${2 * Number(node.dataset.indent)}em`;
  return [made];
}

/**
 * @param {string} text
 * @param {Note} note
 */
function withWikilinks(text, note) {
  return text.split(WIKILINK).map((part, at) => {
    if (at % 2 === 0) return part;
    const title = part.split(/[|#]/)[0].trim();
    const known = note.links.find((link) => link.title?.toLowerCase() === title.toLowerCase());
    return known?.missing ? `[[${part}]]` : noteLink({ id: known?.id ?? `[[${title}]]` }, part);
  });
}

/**
 * Marks a stretch of the text, counted in letters and digits.
 * @param {HTMLElement} body
 * @param {number} start
 * @param {number} end
 */
export function markLetters(body, start, end) {
  const walker = document.createTreeWalker(body, NodeFilter.SHOW_TEXT);
  const ranges = [];
  for (let passed = 0; passed < end && walker.nextNode(); ) {
    const node = /** @type {Text} */ (walker.currentNode);
    const places = [...node.data.matchAll(LETTER)].map((letter) => letter.index);
    const [first, last] = [Math.max(0, start - passed), end - passed];
    passed += places.length;
    if (first >= places.length || node.parentElement?.closest("h1")) continue;
    const range = new Range();
    range.setStart(node, first ? places[first] : 0);
    range.setEnd(node, places[last] ?? node.length);
    ranges.push(range);
  }
  for (const range of ranges) range.surroundContents(element("mark", { class: "passage" }));
}
