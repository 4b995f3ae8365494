import { call } from "../api.js";
import { heading } from "../controls.js";
import { element, ending, icon, quotation, state } from "../dom.js";
import { Stretch } from "../results.js";
import { noteLink } from "../rows.js";
import { remarks } from "../wording.js";

/**
 * Three notes in a row, the bridge in the middle.
 * @param {{ id: string, title: string, folder: string }[]} notes
 * @param {number} at Where the middle note opens.
 */
export function span([first, middle, last], at) {
  const [a, b, c] = [first, { ...middle, at, isExact: true }, last].map((note) =>
    noteLink(note, element("strong", {}, note.title), element("small", {}, note.folder)),
  );
  return element("div", { class: "span" }, a, icon("M4 12h16"), b, icon("M4 12h16"), c);
}

/** @param {import("../types.js").Bridge} bridge */
function card({ a, b, c, evidence }) {
  /** @type {(text: string, at: number, end: string) => HTMLElement} */
  const tie = (text, at, end) => quotation(text, noteLink({ id: b.id, at, isExact: true }, `ties it to ${end}`));
  const [atA, atC] = evidence.at;
  const ties = evidence.a === evidence.c ? [tie(evidence.a, atA, "both")] : [tie(evidence.a, atA, `“${a.title}”`), tie(evidence.c, atC, `“${c.title}”`)];
  return element("section", { class: "card" }, span([a, b, c], atA), ...ties);
}

/** @type {import("../dom.js").View} */
export default {
  title: "Bridges",
  icon: "M2 17h20M5 17V7m14 10V7M5 8c2 6 12 6 14 0m-7 4.5V17",
  top: () => heading("Bridges", "Two notes with little in common, and a third that is close to both."),

  async results({ folder }) {
    const stretch = new Stretch("bridges", 20);
    const found = await call("bridge-notes", { folder, limit: stretch.length });
    if (found.reason) return [...remarks(found), state("No bridges", found.reason)];
    return [...remarks(found), ...found.bridges.map(card), stretch.footer(found.total ?? 0) ?? ending(found.end)];
  },
};
