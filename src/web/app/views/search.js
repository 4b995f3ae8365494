import { call } from "../api.js";
import { day, element, field, find, folderMenu, loadedMenu, menu, remark, remarks, row, state } from "../dom.js";

const HAS = [
  ["", "Anything"],
  ["open-checklist", "With open items"],
  ["table", "With a table"],
  ["image", "With a picture"],
  ["pdf", "With a PDF"],
  ["link", "With a link"],
];
const DAYS = [["", "Any time"], ["7", "Past week"], ["31", "Past month"], ["365", "Past year"]];

/** @type {import("../dom.js").View} */
export default {
  title: "Search",
  icon: "M11 4a7 7 0 1 0 0 14 7 7 0 0 0 0-14zm5 12 4.5 4.5",

  top() {
    const tags = async () => (await call("list-tags")).tags.map((tag) => tag.name);
    /** @param {Event} event */
    const submit = (event) => {
      event.preventDefault();
      find("main .row")?.click();
    };
    return [
      element("form", { class: "bar", role: "search", submit }, field("Search your notes, in any words", true)),
      element("div", { class: "bar filters" }, folderMenu(), loadedMenu("tag", "Any tag", tags), menu("has", "Content", HAS), menu("days", "Changed", DAYS)),
    ];
  },

  async results({ q = "", folder, tag, has, days }) {
    const modifiedAfter = Number(days) ? new Date(Date.now() - Number(days) * 86_400_000).toISOString() : undefined;
    const found = await call("search-notes", { query: q, folder, tag, has, modifiedAfter, limit: 40 });
    if (!found.results.length) {
      const advice = q || folder || tag || has || days ? "Try other words, or take a filter away." : "Write a note in Notes, then come back.";
      return [...remarks(found), state("No notes found", advice)];
    }
    return [
      ...remarks(found),
      ...(found.corrections ?? []).map(({ from, to }) => remark(`Read “${from}” as “${to}”.`)),
      found.confidence === "low" && remark("No note is a convincing match. These come closest."),
      !q && element("h2", {}, "Last changed"),
      ...found.results.map((note) => row(note, [day(note.modified), note.outsidePeriod ? "outside the period" : q && note.match === "weak" && "weak"].filter(Boolean).join(" · "))),
    ];
  },
};
