import { call } from "../api.js";
import { element, heading, icon, inStretches, noteLink, quotation, remarks, state } from "../dom.js";

/**
 * Three notes in a row, the bridge in the middle.
 * @param {{ id: string, title: string, folder: string }[]} notes
 */
export function span(notes) {
  const [a, b, c] = notes.map((note) => noteLink(note, element("strong", {}, note.title), element("small", {}, note.folder)));
  return element("div", { class: "span" }, a, icon("M4 12h16"), b, icon("M4 12h16"), c);
}

/** @param {import("../types.js").Tools["bridge-notes"]["output"]["bridges"][number]} bridge */
function card({ a, b, c, evidence }) {
  const ties = evidence.a === evidence.c
    ? [quotation(evidence.a, "ties it to both")]
    : [quotation(evidence.a, `ties it to “${a.title}”`), quotation(evidence.c, `ties it to “${c.title}”`)];
  return element("section", { class: "card" }, span([a, b, c]), ...ties);
}

/** @type {import("../dom.js").View} */
export default {
  title: "Bridges",
  icon: "M2 17h20M5 17V7m14 10V7M5 8c2 6 12 6 14 0m-7 4.5V17",
  top: () => heading("Bridges", "Two notes with little in common, and a third that is close to both."),

  async results({ folder }) {
    const found = await call("bridge-notes", { folder, limit: 200 });
    return [...remarks(found), ...(found.reason ? [state("No bridges", found.reason)] : inStretches(found.bridges, card))];
  },
};
