// The note beside the view, and its related notes.

import { Failure, call, pagesOf } from "../api.js";
import { day, element, find, state } from "../dom.js";
import { Pane } from "../pane.js";
import { NO_NOTE, go } from "../route.js";
import { row } from "../rows.js";
import { remarks } from "../wording.js";
import { article, markLetters } from "./article.js";
import { forgetPages } from "./attachment.js";

const aside = find("#note");
const reading = new Pane(find("#reading"), aside);
const related = new Pane(find("#related"));

find("#close").addEventListener("click", () => go(NO_NOTE));

/**
 * @param {string} id Empty closes the note.
 * @param {string} at The place of the passage to show, if any.
 */
export async function showNote(id, at) {
  aside.hidden = !id;
  forgetPages();
  related.place.replaceChildren();
  related.show(async () => (id ? relatedNotes(id).catch(() => []) : []));
  await reading.show(async () => (id ? contents(id, at).catch(gone) : []));
  aside.querySelector(".passage, .found")?.scrollIntoView({ block: "center" });
  if (id && !find("main").offsetParent) aside.focus();
}

export function redrawNote() {
  reading.redraw();
  related.redraw();
}

/** @param {string} id A wikilink whose note is not known stands for it. */
const target = (id) => (id.startsWith("[[") ? { title: id.slice(2, -2) } : { id });

/**
 * @param {string} id
 * @param {string} at
 */
async function contents(id, at) {
  const pages = await pagesOf(({ cursor }) => call("get-note", { ...target(id), format: "html", cursor }));
  const note = { ...pages[0], content: pages.map((page) => page.content).join("") };
  const open = note.link && element("a", { class: "button", href: note.link }, "Open in Notes");
  const top = [element("div", { class: "bar" }, element("small", {}, `${note.folder} · ${day(note.modified)}`), open), ...remarks(note)];
  if (note.locked) return [...top, state(`“${note.title}” is locked`, "Open it in Notes to read it.")];

  // The note may have changed since the link was made, and then opens at its top.
  const passage = at ? await call("passage", { id: note.id, at: Number(at) }).catch(() => undefined) : undefined;
  const body = article(note, passage);
  if (passage) markLetters(body, passage.start, passage.end);
  return [...top, body];
}

/** @param {unknown} error */
function gone(error) {
  if (!(error instanceof Failure && error.code === "not_found")) throw error;
  return [state("This note is no longer here", "It was deleted, locked, or moved to a folder that is left out.")];
}

/** @param {string} id */
async function relatedNotes(id) {
  const { results } = await call("related-notes", { ...target(id), limit: 5 });
  const rows = results.map((other) => row(other, other.reasons.join(", ")));
  return rows.length ? [element("h2", {}, "Related notes"), ...rows] : [];
}
