import { call } from "../api.js";
import { heading } from "../controls.js";
import { day, element, ending, icon, quotation, remark, state } from "../dom.js";
import { Stretch, kept } from "../results.js";
import { NO_NOTE, address, changed } from "../route.js";
import { noteLink, snippet } from "../rows.js";
import { inPlainWords, remarks } from "../wording.js";
import { span } from "./bridges.js";

/** @typedef {import("../types.js").FeedItem} Item */

/** @type {Record<string, string>} */
const KINDS = {
  bridge: "Bridge",
  entity: "Thread",
  pair: "The same point twice",
  replacement: "Perhaps out of date",
  filing: "Loose notes",
  lists: "Look-alike lists",
};
const SUGGESTIONS = ["replacement", "filing", "lists"];
const VOTES = [
  { vote: 1, label: "More like this", path: "M12 19V5m-6 6 6-6 6 6" },
  { vote: -1, label: "Less like this", path: "M12 5v14m-6-6 6 6 6-6" },
];

/**
 * @param {Item} item
 * @param {string} folder
 */
function card(item, folder) {
  const problem = remark("");
  const showVote = () => {
    buttons.forEach((button, at) => (button.ariaPressed = String(item.vote === VOTES[at].vote)));
    restore.hidden = item.vote !== -1;
    made.classList.toggle("dismissed", item.vote === -1);
  };
  /** @param {number} vote Given again, it is taken back. */
  const cast = async (vote) => {
    try {
      item.vote = (await call("vote", { id: item.id, vote: item.vote === vote ? 0 : vote, folder })).vote;
      problem.textContent = "";
      showVote();
    } catch (error) {
      problem.textContent = `Your vote was not saved. ${inPlainWords(error).message}`;
    }
  };
  const buttons = VOTES.map(({ vote, label, path }) => element("button", { title: label, "aria-label": label, click: () => cast(vote) }, icon(path)));
  const restore = element("button", { click: () => cast(-1) }, "Restore");
  const made = element(
    "section",
    { class: "card" },
    element("div", { class: "bar" }, element("span", { class: "kind" }, KINDS[item.kind]), restore, ...buttons),
    element("div", { class: "story" }, ...story(item, folder)),
    problem,
  );
  showVote();
  return made;
}

/**
 * @param {Item} item
 * @param {string} folder
 */
function story({ kind, notes, evidence, entity, title }, folder) {
  /** @param {import("../types.js").Quotation} quoted */
  const quote = ({ noteId, text, at }) => {
    const note = notes.find((own) => own.id === noteId);
    if (kind === "bridge" || !note) return quotation(text);
    return quotation(text, noteLink({ id: noteId, at, isExact: true }, note.title), ` · ${note.folder} · ${day(note.created)}`);
  };
  if (SUGGESTIONS.includes(kind)) return [element("h2", { dir: "auto" }, title), ...notes.map((note) => suggested(note, evidence))];
  return [
    kind === "bridge" && span(notes, evidence[0].at),
    entity && element("h2", {}, element("a", { href: address("entities", { entity: entity.name, folder }) }, title)),
    ...evidence.map(quote),
  ];
}

/**
 * A note of a suggestion. The first few show how they start.
 * @param {import("../types.js").NoteReference} note
 * @param {import("../types.js").Quotation[]} evidence
 */
function suggested({ id, title, folder, created }, evidence) {
  const opening = evidence.find(({ noteId, text }) => noteId === id && text !== title);
  const name = [element("strong", { dir: "auto" }, title), element("small", {}, ` ${folder} · ${day(created)}`)];
  const link = noteLink({ id }, element("span", {}, ...name), ...(opening ? snippet(opening.text) : []));
  link.className = "row brief";
  return link;
}

/**
 * A vote changes the order, but cards must not jump under the reader. New ones go last.
 * @param {Item[]} items
 */
function inFirstOrder(items) {
  const order = [...new Set([...(kept.get("order") ?? []), ...items.map(({ id }) => id)])];
  kept.set("order", order);
  return items.sort((a, b) => order.indexOf(a.id) - order.indexOf(b.id));
}

/** @type {import("../dom.js").View} */
export default {
  title: "Feed",
  icon: "M12 3l2.2 6.8L21 12l-6.8 2.2L12 21l-2.2-6.8L3 12l6.8-2.2z",
  top: () => heading("Feed", "What you forgot that you knew. Your votes teach it what to show."),

  async results({ folder, dismissed }) {
    const found = await call("feed", { folder, limit: 500, dismissed: Boolean(dismissed) });
    const stretch = new Stretch("cards", 20);
    const cards = inFirstOrder(found.items).slice(0, stretch.length).map((item) => card(item, folder));
    const otherList = dismissed ? "‹ The feed" : found.dismissed && `Dismissed cards (${found.dismissed})`;
    return [
      ...remarks(found),
      otherList ? element("p", {}, element("a", { href: changed({ dismissed: dismissed ? "" : "1", ...NO_NOTE }) }, otherList)) : null,
      found.reason && state("Nothing to show", found.reason),
      element("div", { class: dismissed ? "" : "feed" }, ...cards),
      stretch.footer(found.items.length) ?? ending(found.end),
    ];
  },
};
