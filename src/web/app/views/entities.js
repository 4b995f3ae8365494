import { call } from "../api.js";
import { element, field, heading, remarks, row, state } from "../dom.js";
import { changed } from "../route.js";

const KINDS = { person: "People", organisation: "Organisations", place: "Places", name: "Other names", concept: "Concepts" };
const MOST_OF_A_KIND = 60;

/**
 * @param {string} entity
 * @param {string} folder
 */
async function notesAbout(entity, folder) {
  const found = await call("entity-notes", { entity, folder, limit: 200 });
  const names = [found.entity?.name ?? entity, ...(found.entity?.variants ?? [])];
  return [
    ...remarks(found),
    element("p", {}, element("a", { href: changed({ entity: "", note: "" }) }, "‹ All entities")),
    found.reason ? state("No notes", found.reason) : element("h2", {}, `${names.join(", ")}: ${found.total} in all`),
    ...found.results.map((note) => row(note, undefined, names)),
  ];
}

/** @param {{ name: string, count: number }} entity */
function chip({ name, count }) {
  return element("a", { href: changed({ entity: name, note: "" }) }, name, element("small", {}, String(count)));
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
    const found = await call("list-entities", { query: q, folder, limit: 500 });
    const groups = Object.entries(KINDS).flatMap(([kind, title]) => {
      const own = found.entities.filter(({ type }) => type === kind).slice(0, MOST_OF_A_KIND);
      return own.length ? [element("h2", {}, title), element("div", { class: "chips" }, ...own.map(chip))] : [];
    });
    return [...remarks(found), found.reason && state("No entities", found.reason), ...groups];
  },
};
