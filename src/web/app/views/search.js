import { call, pagesOf } from "../api.js";
import { field, finishTyping, folderMenu, isTyping, menu, tagMenu } from "../controls.js";
import { day, element, find, remark, state } from "../dom.js";
import { Stretch } from "../results.js";
import { row } from "../rows.js";
import { remarks } from "../wording.js";

/** @typedef {import("../types.js").SearchHit} Hit */

const HAS = [
  ["", "Anything"],
  ["open-checklist", "With open items"],
  ["table", "With a table"],
  ["image", "With a picture"],
  ["pdf", "With a PDF"],
  ["link", "With a link"],
];
const DAYS = [["", "Any time"], ["7", "Past week"], ["31", "Past month"], ["365", "Past year"]];
const ORDERS = [["", "Best first"], ["oldest", "Timeline"]];

/** @param {Hit} hit */
const hitRow = (hit) => row(hit, `${day(hit.modified)}${hit.outsidePeriod ? " · outside the period" : ""}`);

/** @param {Hit[]} hits */
function byStrength(hits) {
  const [strong, weak] = ["strong", "weak"].map((match) => hits.filter((hit) => hit.match === match).map(hitRow));
  const title = strong.length ? "Weaker matches" : "No note is a convincing match. These come closest.";
  return [...strong, weak.length > 0 && element("div", { class: "weak" }, element("h2", {}, title), ...weak)];
}

/**
 * Oldest first, under their years. Weak hits would bury the story, so they come after it.
 * @param {Hit[]} hits
 */
function timeline(hits) {
  const hasStrong = hits.some((hit) => hit.match === "strong");
  const told = hits.filter((hit) => !hasStrong || hit.match === "strong" || hit.newer).sort((a, b) => a.created.localeCompare(b.created));
  const years = told.map((hit) => String(new Date(hit.created).getFullYear()));
  const story = told.flatMap((hit, at) => [years[at] !== years[at - 1] && element("h2", {}, years[at]), row(hit, day(hit.created))]);
  const others = hits.filter((hit) => !told.includes(hit)).map(hitRow);
  return [...story, others.length > 0 && element("div", { class: "weak" }, element("h2", {}, "Weaker matches"), ...others)];
}

/** @param {Hit[]} hits */
const listing = (hits) => [element("h2", {}, "Last changed"), ...hits.map((hit) => row({ ...hit, at: undefined }))];

/** @type {import("../dom.js").View} */
export default {
  title: "Search",
  icon: "M11 4a7 7 0 1 0 0 14 7 7 0 0 0 0-14zm5 12 4.5 4.5",

  top() {
    const input = field("Search your notes, in any words", true);
    /** @param {Event} event */
    const submit = async (event) => {
      event.preventDefault();
      await finishTyping(input);
      find("main .row")?.click();
    };
    return [
      element("form", { class: "bar", role: "search", submit }, input),
      element("div", { class: "bar filters" }, folderMenu(), tagMenu(), menu("has", "Content", HAS), menu("days", "Changed", DAYS), menu("sort", "Order", ORDERS)),
    ];
  },

  async results({ q = "", folder, tag, has, days, sort }) {
    const modifiedAfter = Number(days) ? new Date(Date.now() - Number(days) * 86_400_000).toISOString() : undefined;
    const search = { query: q, folder, tag, has, sort, modifiedAfter, rerank: isTyping ? false : undefined };
    const stretch = new Stretch("hits", 40);
    const pages = await pagesOf((paging) => call("search-notes", { ...search, ...paging }), stretch.length);
    const [found, hits] = [pages[0], pages.flatMap((page) => page.results)];
    if (!hits.length) {
      const advice = q || folder || tag || has || days ? "Try other words, or take a filter away." : "Write a note in Notes, then come back.";
      return [...remarks(found), state("No notes found", advice)];
    }
    return [
      ...remarks(found),
      ...(found.corrections ?? []).map(({ from, to }) => remark(`Read “${from}” as “${to}”.`)),
      ...(sort ? timeline : q.trim() ? byStrength : listing)(hits),
      stretch.footer(found.totalHits),
    ];
  },
};
