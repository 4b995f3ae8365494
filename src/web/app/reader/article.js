// A note's HTML is built anew from a list of elements and attributes, so nothing else in it can be live.

import { element, tick } from "../dom.js";
import { markWords, wrapLetters } from "../marks.js";
import { noteLink } from "../rows.js";
import { attachment } from "./attachment.js";

/** @typedef {import("../types.js").Tools["get-note"]["output"]} Note */
/** @typedef {{ note: Note, overlay: import("../types.js").Overlay, words: string[] }} Reading */

const KEPT = new Set("div h1 h2 h3 blockquote pre ul ol li table tbody tr td br hr b i u s mark sup sub span".split(" "));
const RUNS_CODE = ["javascript:", "vbscript:", "data:", "blob:"];
const NOTE_LINK = /^(?:(?:mobile)?notes:\/\/showNote\?identifier=|applenotes:note\/)([\w-]+)/i;
const WIKILINK = /\[\[([^[\]\n]+)\]\]/;
/** Red, green and blue that differ by no more than this make a grey. */
const GREY = 24;

/** @param {Reading} reading */
export function article(reading) {
  const { note, overlay, words } = reading;
  // The page's policy forbids a style attribute, even in a document that is only parsed.
  const html = note.content.replaceAll('<span style="white-space:pre-wrap">', "<span>");
  const { body } = new DOMParser().parseFromString(html, "text/html");
  const made = element("article", { dir: "auto" }, ...[...body.childNodes].flatMap((node) => rebuilt(node, reading)));
  // Pasted text is often black or grey, which must not vanish in the dark look.
  const colours = overlay.colours.filter(({ colour }) => Math.max(...colour) - Math.min(...colour) > GREY);
  wrapLetters(made, colours.map(({ letters, colour }) => ({ ...letters, wrapper: () => coloured(colour) })));
  const line = overlay.found?.letters;
  if (line) wrapLetters(made, [{ ...line, wrapper: () => element("mark", { class: "passage" }) }]);
  for (const part of overlay.found ? made.querySelectorAll(".passage") : [made]) markWords(part, words);
  return made;
}

/** @param {number[]} colour */
function coloured(colour) {
  const made = element("span");
  made.style.color = `rgb(${colour.join(" ")})`;
  return made;
}

/**
 * @param {Node} node
 * @param {Reading} reading
 * @returns {(Node | string)[]}
 */
function rebuilt(node, reading) {
  const followsBox = node.previousSibling instanceof HTMLInputElement;
  const text = (node.textContent ?? "").slice(followsBox ? 1 : 0);
  if (!(node instanceof HTMLElement)) return node.parentElement?.closest("pre, a") ? [text] : withWikilinks(text, reading.note);
  if (node.dataset.attachment) return [attachment(node.dataset.attachment, text, reading)];
  if (node.localName === "input") return [tick(node.hasAttribute("checked"))];

  const children = [...node.childNodes].flatMap((child) => rebuilt(child, reading));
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
