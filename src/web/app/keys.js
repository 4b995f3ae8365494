// The keys that work in every view.

import { find } from "./dom.js";
import { closeNote } from "./reader/note.js";
import { address, current, go } from "./route.js";
import { placeOf } from "./rows.js";

/** @param {KeyboardEvent} event */
export function onKey(event) {
  const target = /** @type {HTMLElement} */ (event.target);
  if (event.metaKey || event.ctrlKey || event.altKey || event.defaultPrevented) return;
  if (event.key === "Escape" && current().parameters.note) {
    closeNote();
  } else if (["Enter", "ArrowRight"].includes(event.key) && target.matches("main [data-note]")) {
    go(placeOf(target));
    find("#note").focus();
  } else if (event.key === "ArrowLeft" && target.matches("#note")) {
    find("main [aria-current]")?.focus();
  } else if (["ArrowDown", "ArrowUp"].includes(event.key) && target.matches("input, main .row")) {
    step(target, event.key === "ArrowDown" ? 1 : -1);
  } else if (target.matches("input, select")) {
    return;
  } else if (event.key === "/") {
    if (!find("main input")) visit(address("search"));
    find("main input").focus();
  } else if (/^[1-6]$/.test(event.key)) {
    visit(find(`nav a:nth-child(${event.key})`).getAttribute("href") ?? "");
  } else {
    return;
  }
  event.preventDefault();
}

/** @param {string} hash It is drawn at once, before the next key. */
function visit(hash) {
  history.pushState(null, "", hash);
  dispatchEvent(new HashChangeEvent("hashchange"));
}

/**
 * @param {HTMLElement} from
 * @param {number} direction
 */
function step(from, direction) {
  const stops = /** @type {HTMLElement[]} */ ([...document.querySelectorAll("main input, main .row")]);
  const next = stops[stops.indexOf(from) + direction];
  next?.focus();
  // In a narrow window the note would cover the list.
  if (next?.dataset.note && matchMedia("(min-width: 981px)").matches) go(placeOf(next), !current().parameters.note);
}
