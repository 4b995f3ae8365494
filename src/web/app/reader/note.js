// The note beside the view, and its related notes.

import { Failure, call, pagesOf } from "../api.js";
import { day, element, find, state } from "../dom.js";
import { Pane } from "../pane.js";
import { NO_NOTE, go } from "../route.js";
import { replacements, row } from "../rows.js";
import { remarks } from "../wording.js";
import { article } from "./article.js";
import { forgetViewers, mountViewers } from "./attachment.js";
import { aside, foundLine, heightOfLine, memory } from "./place.js";

const reading = new Pane(find("#reading"), { scroller: aside, memory, onDrawn: mountViewers });
const related = new Pane(find("#related"));

find("#close").addEventListener("click", closeNote);

export function closeNote() {
  const opener = find("main [aria-current]");
  go(NO_NOTE);
  opener?.focus();
}

/** @param {typeof NO_NOTE} place Without a note, it closes the open one. */
export async function showNote(place) {
  const id = place.note;
  aside.hidden = !id;
  memory.turnTo(JSON.stringify(place));
  const isReload = memory.get("scroll") !== undefined;
  forgetViewers();
  related.place.replaceChildren();
  related.show(async () => (id ? relatedNotes(id).catch(() => []) : []));
  await reading.show(async () => (id ? contents(place).catch(gone) : []));
  if (!isReload) foundLine()?.scrollIntoView({ block: "center" });
  if (id && !find("main").offsetParent) aside.focus();
}

/** A line that is in sight stays where it is, whatever was typed above it. */
export async function redrawNote() {
  const [line, height] = [foundLine(), heightOfLine()];
  related.redraw();
  await reading.redraw();
  const moved = foundLine();
  if (height !== undefined && moved && moved !== line) aside.scrollTop += moved.getBoundingClientRect().top - height;
}

/** @param {string} id A wikilink whose note is not known stands for it. */
const target = (id) => (id.startsWith("[[") ? { title: id.slice(2, -2) } : { id });

/** @param {typeof NO_NOTE} place */
async function contents(place) {
  const pages = await pagesOf(({ cursor }) => call("get-note", { ...target(place.note), format: "html", cursor }));
  const note = { ...pages[0], content: pages.map((page) => page.content).join("") };
  const open = note.link && element("a", { class: "button", href: note.link }, "Open in Notes");
  const top = [element("div", { class: "bar" }, element("small", {}, `${note.folder} · ${day(note.modified)}`), open), ...remarks(note)];
  if (note.locked) {
    forgetViewers();
    return [...top, state(`“${note.title}” is locked`, "Open it in Notes to read it.")];
  }
  const words = place.words.split(" ").filter(Boolean);
  const at = /^\d{1,9}$/.test(place.at) ? Number(place.at) : undefined;
  const key = memory.get("line");
  const overlay = await call("overlay", { id: note.id, at, words, exact: Boolean(place.exact), key });
  // From here on the line is known by its text. No line has the key 0, so an edit brings no new mark either.
  if (memory.isAbout(JSON.stringify(place))) memory.set("line", key ?? overlay.found?.key ?? 0);
  return [...top, ...replacements(note), article({ note, overlay, words })];
}

/** @param {unknown} error */
function gone(error) {
  if (!(error instanceof Failure && error.code === "not_found")) throw error;
  forgetViewers();
  return [state("This note is no longer here", "It was deleted, locked, or moved to a folder that is left out.")];
}

/** @param {string} id */
async function relatedNotes(id) {
  const { results } = await call("related-notes", { ...target(id), limit: 5 });
  const rows = results.map((other) => row(other, other.reasons.join(", ")));
  return rows.length ? [element("h2", {}, "Related notes"), ...rows] : [];
}
