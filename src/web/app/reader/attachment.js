// The attachments of the open note. Their viewers outlive a redraw, and so keep their page and their size.

import { element } from "../dom.js";
import { aside } from "./place.js";
import { PICTURED, Viewer } from "./viewer.js";

/** The room of a picture whose size is not known yet. */
const PHOTO = { width: 1568, height: 1176 };
const PAGE = { width: 1108, height: 1568 };

/** @type {Map<string, Viewer>} By all that they were made from. */
let viewers = new Map();

export const forgetViewers = () => viewers.clear();

/**
 * Its name, and a slot for its viewer.
 * @param {string} id
 * @param {string} name
 * @param {import("./article.js").Reading} reading
 */
export function attachment(id, name, { note, overlay, words }) {
  const file = note.attachments.find((own) => own.id === id);
  const found = overlay.found?.attachment?.id === id ? { ...overlay.found, words } : undefined;
  const usualRoom = file && PICTURED.includes(file.type) ? (file.pageCount ? PAGE : PHOTO) : undefined;
  const room = overlay.pictures.find((own) => own.id === id) ?? usualRoom;
  const slot = element("div", { "data-viewer": JSON.stringify({ id, room, found, file }) });
  return element("span", {}, element("span", { class: found ? "file found" : "file" }, name), slot);
}

/** Fills the slots of a note that was just drawn. */
export function mountViewers() {
  const slots = /** @type {HTMLElement[]} */ ([...aside.querySelectorAll("[data-viewer]")]);
  // While the server is away there is no note, and the viewers wait for it.
  if (!aside.querySelector("article")) return;
  viewers = new Map(
    slots.map((slot) => {
      const key = slot.dataset.viewer ?? "";
      const [{ id, room, found }, earlier] = [JSON.parse(key), viewers.get(key)];
      const viewer = earlier && !earlier.hasFailed ? earlier : new Viewer(id, room, found);
      slot.replaceWith(viewer.element);
      return [key, viewer];
    }),
  );
}
