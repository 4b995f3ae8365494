// A note in a list.

import { day, element, tick } from "./dom.js";
import { changed } from "./route.js";

/** @typedef {import("./dom.js").Child} Child */

/**
 * A link that opens a note beside the view, at a passage if it has `at`.
 * @param {{ id: string, at?: number }} note
 * @param {Child[]} children
 */
export function noteLink({ id, at }, ...children) {
  const place = String(at ?? "");
  return element("a", { href: changed({ note: id, at: place }), "data-note": id, "data-at": place }, ...children);
}

/**
 * @param {import("./types.js").Summary & Partial<Pick<import("./types.js").SearchHit, "matched" | "attachment" | "at">>} note
 * @param {string} [about]
 * @param {string[]} [words]
 */
export function row(note, about = day(note.modified), words = note.matched) {
  const { name, page, slide, sheet, recognised } = note.attachment ?? {};
  const file = [name, sheet ? `sheet ${sheet}` : slide ? `slide ${slide}` : page && `page ${page}`];
  if (recognised) file.push("recognised text");
  const link = noteLink(
    note,
    element("strong", { dir: "auto" }, ...highlighted(note.title || "Untitled", words)),
    ...snippet(note.locked ? "Locked" : note.snippet, words),
    element("small", {}, [note.folder, about, ...file].filter(Boolean).join(" · ")),
  );
  link.className = "row";
  return link;
}

const MOST_TABLE_ROWS = 3;

/**
 * Its lines run on, and its table's rows stay a table.
 * @param {string} text
 * @param {string[]} [words]
 */
function snippet(text, words = []) {
  const lines = text.split("\n");
  const isRow = (/** @type {string} */ line) => line.includes(" | ");
  const tableRows = lines.filter(isRow);
  const hasTable = tableRows.length > 1;
  const prose = lines.filter((line) => !(hasTable && isRow(line))).flatMap((line, at) => [at > 0 && " · ", ...ticked(line, words)]);
  return [prose.length > 0 && element("p", { dir: "auto" }, ...prose), hasTable && table(tableRows, words)];
}

/**
 * @param {string} line
 * @param {string[]} words
 */
function ticked(line, words) {
  const [box, sign] = /^\[([ x])\] /.exec(line) ?? [""];
  return [box && tick(sign === "x"), ...highlighted(line.slice(box.length), words)];
}

/**
 * The header, and the rows that match before the others.
 * @param {string[]} lines
 * @param {string[]} words
 */
function table([header, ...lines], words) {
  const matches = (/** @type {string} */ line) => words.some((word) => line.includes(word));
  const shown = lines.some(matches) ? lines.filter(matches) : lines;
  const cells = (/** @type {string} */ line) => line.split(" | ").map((cell) => element("td", {}, ...highlighted(cell, words)));
  return element("table", {}, ...[header, ...shown].slice(0, MOST_TABLE_ROWS).map((line) => element("tr", {}, ...cells(line))));
}

/**
 * @param {string} text
 * @param {string[]} words
 * @returns {Child[]}
 */
function highlighted(text, words = []) {
  if (!words.length) return [text];
  const choices = [...words].sort((a, b) => b.length - a.length).map((word) => word.replace(/[\\^$.*+?()[\]{}|/]/g, "\\$&"));
  // A word of a script with spaces matches only whole.
  const letter = String.raw`[\p{Script=Latin}\p{Script=Cyrillic}\p{Script=Greek}]`;
  const pattern = new RegExp(`((?<!${letter})(?:${choices.join("|")})(?!${letter}))`, "u");
  return text.split(pattern).map((part, at) => (at % 2 ? element("mark", {}, part) : part));
}
