import { call, pagesOf } from "../api.js";
import { field, heading } from "../controls.js";
import { day, element, state } from "../dom.js";
import { Stretch } from "../results.js";
import { NO_NOTE, changed } from "../route.js";
import { row } from "../rows.js";
import { remarks } from "../wording.js";

/** @typedef {import("../types.js").Entity} Entity */

const KINDS = { person: "People", organisation: "Organisations", place: "Places", name: "Other names", concept: "Concepts" };

/**
 * @param {string} entity
 * @param {string} folder
 */
async function notesAbout(entity, folder) {
  const stretch = new Stretch("notes", 50);
  const pages = await pagesOf((paging) => call("entity-notes", { entity, folder, ...paging }), stretch.length);
  const found = pages[0];
  const { name = entity, variants = [], first, last } = found.entity ?? {};
  const names = [name, ...variants];
  const dates = first && last ? `, from ${day(first)} to ${day(last)}` : "";
  return [
    ...remarks(found),
    element("p", {}, element("a", { href: changed({ entity: "", ...NO_NOTE }) }, "‹ All entities")),
    found.reason ? state("No notes", found.reason) : element("h2", {}, `${names.join(", ")}: ${found.total} in all${dates}`),
    ...pages.flatMap((page) => page.results).map((note) => row(note, undefined, names.flatMap((own) => own.split(" ")))),
    stretch.footer(found.total),
  ];
}

/** @param {Entity} entity */
function chip({ name, count }) {
  return element("a", { href: changed({ entity: name, ...NO_NOTE }) }, name, element("small", {}, String(count)));
}

/**
 * @param {string} title
 * @param {Entity[]} entities
 */
function group(title, entities) {
  if (!entities.length) return [];
  const stretch = new Stretch(title, 60);
  const chips = element("div", { class: "chips" }, ...entities.slice(0, stretch.length).map(chip));
  return [element("h2", {}, title), chips, stretch.footer(entities.length)];
}

/** @type {import("../dom.js").View} */
export default {
  title: "Entities",
  icon: "M12 4a4 4 0 1 0 0 8 4 4 0 0 0 0-8zM4 20c1-7 15-7 16 0",
  top: () => [
    ...heading("Entities", "The people, places and ideas that keep coming up."),
    element("div", { class: "bar" }, field("Find a name", true)),
  ],

  async results({ q, entity, folder }) {
    if (entity) return notesAbout(entity, folder);
    const pages = await pagesOf((paging) => call("list-entities", { query: q, folder, ...paging }));
    const [found, entities] = [pages[0], pages.flatMap((page) => page.entities)];
    const groups = Object.entries(KINDS).flatMap(([kind, title]) => group(title, entities.filter(({ type }) => type === kind)));
    return [...remarks(found), found.reason && state("No entities", found.reason), ...groups];
  },
};
