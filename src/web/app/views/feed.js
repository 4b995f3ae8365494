import { call } from "../api.js";
import { day, element, heading, icon, inStretches, noteLink, quotation, remark, remarks, state } from "../dom.js";
import { address } from "../route.js";
import { span } from "./bridges.js";

/** @type {Record<string, string>} */
const KINDS = { bridge: "Bridge", entity: "Thread", pair: "The same point twice" };
const VOTES = [
  { vote: 1, label: "More like this", path: "M12 19V5m-6 6 6-6 6 6" },
  { vote: -1, label: "Less like this", path: "M12 5v14m-6-6 6 6 6-6" },
];

/**
 * @param {import("../types.js").FeedItem} item
 * @param {string} folder
 */
function card(item, folder) {
  const showVote = () => {
    buttons.forEach((button, at) => (button.ariaPressed = String(item.vote === VOTES[at].vote)));
    made.classList.toggle("dismissed", item.vote === -1);
  };
  /** @type {(vote: number) => Promise<void>} Given again, a vote is taken back. */
  const cast = (vote) =>
    call("vote", { id: item.id, vote: item.vote === vote ? 0 : vote, folder }).then(
      (result) => {
        item.vote = result.vote;
        showVote();
      },
      (error) => made.append(remark(`${error.message} ${error.nextStep}`)),
    );
  const buttons = VOTES.map(({ vote, label, path }) => element("button", { title: label, "aria-label": label, click: () => cast(vote) }, icon(path)));
  const quoted = (/** @type {import("../types.js").FeedItem["evidence"][number]} */ { noteId, text }) => {
    const note = item.notes.find((own) => own.id === noteId);
    return item.kind === "bridge" || !note ? quotation(text) : quotation(text, noteLink(note, note.title), ` · ${note.folder} · ${day(note.created)}`);
  };
  const made = element(
    "section",
    { class: "card" },
    element("div", { class: "bar" }, element("span", { class: "kind" }, KINDS[item.kind]), ...buttons),
    item.kind === "bridge" && span(item.notes),
    item.entity && element("h2", {}, element("a", { href: address("entities", { entity: item.entity.name, folder }) }, item.title)),
    ...item.evidence.map(quoted),
  );
  showVote();
  return made;
}

/** @type {import("../dom.js").View} */
export default {
  title: "Feed",
  icon: "M12 3l2.2 6.8L21 12l-6.8 2.2L12 21l-2.2-6.8L3 12l6.8-2.2z",
  top: () => heading("Feed", "What you forgot that you knew. Your votes teach it what to show."),

  // A vote changes the order, so the stream is fetched once and not page by page.
  async results({ folder }) {
    const found = await call("feed", { folder, limit: 200 });
    return [...remarks(found), ...(found.reason ? [state("Nothing yet", found.reason)] : inStretches(found.items, (item) => card(item, folder)))];
  },
};
