// The note beside the view, with its pictures and related notes.

import { call } from "./api.js";
import { day, element, failed, find, icon, noteLink, present, remarks, row, state } from "./dom.js";
import { go } from "./route.js";

const KEPT = new Set("div h1 h2 h3 blockquote pre ul ol li table tbody tr td br b i u s mark sup sub span".split(" "));
const SAFE_LINK = /^(https?|mailto|tel|message|notes|applenotes|mobilenotes):/i;
const NOTE_LINK = /^(?:(?:mobile)?notes:\/\/showNote\?identifier=|applenotes:note\/)([\w-]+)/i;

/** @typedef {import("./types.js").Tools["get-note"]["output"]} Note */

let lastTurn = 0;

/** @param {string} id Empty closes the note. */
export async function showNote(id) {
  const [turn, pane] = [++lastTurn, find("#note")];
  pane.hidden = !id;
  if (!id) return pane.replaceChildren();
  const close = element("button", { click: () => go({ note: "" }), "aria-label": "Close the note" }, icon("M6 6l12 12M18 6 6 18"));
  if (!pane.hasChildNodes()) pane.append(state("Opening…"));
  const parts = await contents(id, close).catch((error) => [close, failed(error, () => showNote(id))]);
  if (turn !== lastTurn) return;
  pane.replaceChildren(...present(parts));
  pane.scrollTop = 0;
  if (!find("main").offsetParent) pane.focus();

  const related = await call("related-notes", { id, limit: 5 }).catch(() => null);
  if (turn !== lastTurn || !related?.results.length) return;
  const rows = related.results.map((other) => row(other, other.reasons.join(", ")));
  pane.append(element("section", {}, element("h2", {}, "Related notes"), ...rows));
}

/**
 * @param {string} id
 * @param {HTMLElement} close
 */
async function contents(id, close) {
  const note = await call("get-note", { id, format: "html" });
  for (let cursor = note.nextCursor; cursor; ) {
    const next = await call("get-note", { id, format: "html", cursor });
    note.content += next.content;
    cursor = next.nextCursor;
  }
  const open = note.link && element("a", { class: "button", href: note.link }, "Open in Notes");
  const body = new DOMParser().parseFromString(note.content, "text/html").body;
  return [
    element("div", { class: "bar" }, element("small", {}, `${note.folder} · ${day(note.modified)}`), open, close),
    ...remarks(note),
    note.locked
      ? state(`“${note.title}” is locked`, "Open it in Notes to read it.")
      : element("article", { dir: "auto" }, ...[...body.childNodes].map((node) => rebuilt(node, note))),
  ];
}

/**
 * The server escapes all text. Even so, nothing that it parsed to enters the page: only known elements are made anew.
 * @param {Node} node
 * @param {Note} note
 * @returns {Node | string}
 */
function rebuilt(node, note) {
  if (!(node instanceof HTMLElement)) return node.textContent ?? "";
  const children = [...node.childNodes].map((child) => rebuilt(child, note));
  const [tag, href] = [node.localName, node.getAttribute("href") ?? ""];
  if (node.dataset.attachment) return attachment(node.dataset.attachment, node.textContent ?? "", note);
  if (tag === "input") {
    return element("span", { class: "tick", role: "checkbox", "aria-disabled": "true", "aria-checked": String(node.hasAttribute("checked")) });
  }
  const linked = NOTE_LINK.exec(href);
  if (linked) return noteLink({ id: linked[1] }, ...children);
  if (SAFE_LINK.test(href)) return element("a", { href, target: "_blank", rel: "noreferrer" }, ...children);
  const made = element(/** @type {"span"} */ (KEPT.has(tag) ? tag : "span"), {}, ...children);
  for (const name of ["class", "dir", "value"].filter((name) => node.hasAttribute(name))) {
    made.setAttribute(name, node.getAttribute(name) ?? "");
  }
  return made;
}

/**
 * Its name, and its picture once that scrolls into sight.
 * @param {string} id
 * @param {string} name
 * @param {Note} note
 */
function attachment(id, name, note) {
  const label = element("span", { class: "file" }, name);
  const type = note.attachments.find((own) => own.id === id)?.type ?? "";
  if (!/png|jpe?g|hei[cf]|gif|tiff|webp|image|drawing|paper|pdf|gallery/.test(type)) return label;
  const watcher = new IntersectionObserver(async (entries) => {
    if (!entries.some((entry) => entry.isIntersecting)) return;
    watcher.disconnect();
    const result = await call("get-attachment", { id, format: "image" }).catch((error) => label.append(`: ${error.message}`));
    const picture = result?.images?.[0];
    if (picture) label.after(element("img", { alt: name, src: `data:image/jpeg;base64,${picture.base64}` }));
  });
  watcher.observe(label);
  return label;
}
