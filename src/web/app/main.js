// Shows the view and the note that the address names, and redraws them as the library changes.

import { Failure, adoptToken } from "./api.js";
import { refreshMenus } from "./controls.js";
import { element, find, icon, present, remark } from "./dom.js";
import { onKey } from "./keys.js";
import { followLibrary } from "./live.js";
import { redrawNote, showNote } from "./reader/note.js";
import { kept, memory, results } from "./results.js";
import { NO_NOTE, address, changed, current, go } from "./route.js";
import { placeOf } from "./rows.js";
import { showStatus } from "./status.js";
import bridges from "./views/bridges.js";
import entities from "./views/entities.js";
import feed from "./views/feed.js";
import map from "./views/map.js";
import search from "./views/search.js";
import synthesize from "./views/synthesize.js";

const VIEWS = new Map(Object.entries({ search, feed, map, bridges, entities, synthesize }));

/** What is on the page now. */
const shown = { view: "", results: "", note: "" };

function render() {
  if (adoptToken()) shown.view = shown.results = "";
  const { view: name, parameters } = current();
  const view = VIEWS.get(name) ?? search;
  if (shown.view !== name) {
    shown.view = name;
    document.title = `${view.title} · applenotes`;
    find(".top").replaceChildren(...present(view.top()));
    results.place.replaceChildren();
  }
  for (const link of document.querySelectorAll("nav a")) {
    const own = link.getAttribute("data-view") ?? "";
    link.setAttribute("href", address(own, { folder: parameters.folder }));
    link.ariaCurrent = VIEWS.get(own) === view ? "page" : null;
  }
  // Opening a note leaves the results, and a half-typed question, alone.
  if (shown.results !== changed(NO_NOTE)) {
    shown.results = changed(NO_NOTE);
    showResults(view, parameters);
  }
  const { note, at, exact, words } = { ...NO_NOTE, ...parameters };
  const place = { note, at, exact, words };
  if (shown.note !== JSON.stringify(place)) {
    shown.note = JSON.stringify(place);
    showNote(place);
  }
  markOpenNote();
}

/**
 * @param {import("./dom.js").View} view
 * @param {import("./route.js").Parameters} parameters
 */
function showResults(view, parameters) {
  for (const control of /** @type {NodeListOf<HTMLInputElement>} */ (document.querySelectorAll(".top [name]"))) {
    control.value = parameters[control.name] ?? "";
  }
  refreshMenus();
  kept.clear();
  memory.turnTo(shown.results);
  results.show(async () => {
    const children = await view.results(parameters).catch(dropLostFilter);
    return [kept.has("lost") && remark(`The chosen ${kept.get("lost")} is gone, so that filter is off.`), ...children];
  });
}

/** @param {unknown} error */
function dropLostFilter(error) {
  const isLost = (/** @type {string} */ name) => error instanceof Failure && error.message.startsWith(`There is no ${name} `);
  const name = ["folder", "tag"].find(isLost);
  if (!name) throw error;
  go({ [name]: "" }, false);
  kept.set("lost", name);
  return [];
}

function markOpenNote() {
  for (const link of /** @type {NodeListOf<HTMLElement>} */ (document.querySelectorAll("[data-note]"))) {
    link.setAttribute("href", changed(placeOf(link)));
    link.ariaCurrent = link.dataset.note === current().parameters.note ? "true" : null;
  }
}

function redrawAll() {
  results.redraw();
  redrawNote();
  refreshMenus();
  showStatus();
}

const links = [...VIEWS].map(([name, view], at) => element("a", { "data-view": name, title: `Key ${at + 1}` }, icon(view.icon), view.title));
find("nav").append(...links);
// A click leaves the field ready for typing. A number key must not, or the next one would be typed.
find("nav").addEventListener("click", ({ detail }) => {
  if (detail) addEventListener("hashchange", () => find("main input")?.focus(), { once: true });
});
addEventListener("hashchange", render);
addEventListener("keydown", onKey);
addEventListener("drawn", markOpenNote);
addEventListener("retry", redrawAll);
render();
find("main input")?.focus();
followLibrary(redrawAll);
