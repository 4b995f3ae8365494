// A note in a list.

import { day, element, tick } from "./dom.js";
import { highlighted, splitAtWords } from "./marks.js";
import { NO_NOTE, changed } from "./route.js";

/**
 * @typedef {object} Place Where a note opens.
 * @property {string} id
 * @property {number} [at]
 * @property {boolean} [isExact] Whether `at` is the place of the line itself, and not that of its passage.
 * @property {string[]} [words] Those to mark.
 */

/**
 * A link that opens a note beside the view.
 * @param {Place} place
 * @param {import("./dom.js").Child[]} children
 */
export function noteLink({ id, at, isExact, words = [] }, ...children) {
  const place = { ...NO_NOTE, note: id, at: String(at ?? ""), exact: isExact ? "1" : "", words: words.join(" ") };
  return element("a", { href: changed(place), "data-note": id, "data-place": JSON.stringify(place) }, ...children);
}

/**
 * @param {HTMLElement} link
 * @returns {typeof NO_NOTE}
 */
export const placeOf = (link) => JSON.parse(link.dataset.place ?? "{}");

/**
 * @param {import("./types.js").Summary & Partial<import("./types.js").SearchHit>} note
 * @param {string} [about]
 * @param {string[]} [words]
 */
export function row(note, about = day(note.modified), words = note.matched) {
  const { name, page, slide, sheet, recognised } = note.attachment ?? {};
  const file = [name, sheet ? `sheet ${sheet}` : slide ? `slide ${slide}` : page && `page ${page}`];
  if (recognised) file.push("recognised text");
  const isExact = Boolean(note.line);
  const link = noteLink(
    { id: note.id, at: note.at, isExact, words },
    element("strong", { dir: "auto" }, ...highlighted(note.title || "Untitled", words)),
    ...snippet(note.locked ? "Locked" : note.snippet, words, isExact),
    element("small", {}, [note.folder, about, ...file].filter(Boolean).join(" · ")),
  );
  link.className = "row";
  const whole = new DocumentFragment();
  whole.append(link, ...replacements(note));
  return whole;
}

/** @param {{ newer?: import("./types.js").NewerNote[] }} note */
export function replacements({ newer = [] }) {
  return newer.map(({ id, title, date, line }) => {
    const link = noteLink({ id, words: line.split(" · ")[0].match(/[\p{L}\p{N}]{3,}/gu)?.slice(0, 8) }, title || "Untitled");
    return element("p", { class: "newer", dir: "auto" }, "May be replaced by ", link, `, ${day(date)}`);
  });
}

const MOST_TABLE_ROWS = 3;
/** How many characters may stand before the first word that matched. */
const LEAD_IN = 50;

/**
 * Its lines run on from the one that matches best, and its table's rows stay a table.
 * @param {string} text
 * @param {string[]} [words]
 * @param {boolean} [leadsWithItsLine]
 */
export function snippet(text, words = [], leadsWithItsLine = false) {
  const lines = text.split("\n[above]\n")[0].split("\n");
  const isRow = (/** @type {string} */ line) => line.includes(" | ");
  const tableRows = lines.filter(isRow);
  const hasTable = tableRows.length > 1;
  const prose = lines.filter((line) => !(hasTable && isRow(line)));
  // A line of tags says nothing of the note, so it never leads.
  const matches = prose.map((line) => (/^#\S+(\s+#\S+)*\s*$/.test(line) ? 0 : splitAtWords(line, words).length));
  const shown = prose.slice(leadsWithItsLine ? 0 : matches.indexOf(Math.max(...matches)));
  const parts = shown.flatMap((line, at) => [at > 0 && " · ", ...ticked(at ? line : fromNearMatch(line, words), words)]);
  return [parts.length > 0 && element("p", { dir: "auto" }, ...parts), hasTable && table(tableRows, words)];
}

/**
 * @param {string} line
 * @param {string[]} words
 */
function fromNearMatch(line, words) {
  const [before, match] = splitAtWords(line, words);
  const gap = before.indexOf(" ", before.length - LEAD_IN);
  return match && before.length > 2 * LEAD_IN ? `…${line.slice(gap < 0 ? before.length : gap + 1)}` : line;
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
