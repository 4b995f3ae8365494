import { call } from "../api.js";
import { field, heading } from "../controls.js";
import { day, element, remark, state } from "../dom.js";
import { kept, results } from "../results.js";
import { NO_NOTE, current, go } from "../route.js";
import { noteLink, row } from "../rows.js";
import { remarks } from "../wording.js";

/** @typedef {import("../types.js").Source} Source */
/** @typedef {import("../types.js").Tools["synthesize"]["output"]} Gathered */

const CITATION_OR_BOLD = /(\[\d+(?:\s*[,;–-]\s*\d+)*\]|\*\*[^*]+\*\*)/;

/**
 * "[1-3, 5]" gives four links.
 * @param {string} citation
 * @param {Source[]} sources
 */
function links(citation, sources) {
  return citation.slice(1, -1).split(/[,;]/).flatMap((range) => {
    const [first, last = first] = range.split(/[–-]/).map(Number);
    const cited = sources.filter(({ n }) => first <= n && n <= last);
    return cited.length ? cited.map((source) => /** @type {Node | string} */ (noteLink(source, `[${source.n}]`))) : [`[${range}]`];
  });
}

/**
 * A sentence of the answer, with its citations as links.
 * @param {import("../types.js").Sentence} sentence
 * @param {Source[]} sources
 */
function written({ text, supported, problem }, sources) {
  const parts = text.replace(/^#+\s(.*)/, "**$1**").split(CITATION_OR_BOLD).flatMap((part, at) => {
    if (at % 2 === 0) return [part];
    return part.startsWith("[") ? links(part, sources) : [element("b", {}, part.slice(2, -2))];
  });
  return [element("span", supported ? {} : { class: "unsupported" }, ...parts), problem && element("small", { class: "problem" }, ` ${problem}`), " "];
}

/**
 * Nothing, if a source has been locked, deleted or left out.
 * @param {Gathered} gathered
 */
async function revisionsOfSources({ sources }) {
  const ids = [...new Set(sources.map(({ id }) => id))];
  const read = await call("get-note", { ids }).catch(() => undefined);
  const readable = read?.notes?.filter(({ locked, trashed }) => !locked && !trashed);
  return readable?.length === ids.length ? String(readable.map(({ id, revision }) => [id, revision])) : undefined;
}

/**
 * A model is slow, and is sent the notes. So a redraw asks it again only if a source has changed.
 * @param {string} query
 * @param {string} folder
 * @returns {Promise<Gathered>}
 */
async function gather(query, folder) {
  const earlier = await kept.get("gathered")?.catch(() => undefined);
  if (earlier?.revisions && earlier.revisions === (await revisionsOfSources(earlier.gathered))) {
    return { ...earlier.gathered, index: await call("index-health"), warnings: [] };
  }
  const gathering = call("synthesize", { query, folder }).then(async (gathered) => ({
    gathered,
    revisions: (gathered.answer || gathered.llmError) && (await revisionsOfSources(gathered)),
  }));
  if (current().parameters.q === query) kept.set("gathered", gathering);
  return (await gathering).gathered;
}

/** @type {import("../dom.js").View} */
export default {
  title: "Synthesize",
  icon: "M4 5h16v11H11l-4 4v-4H4zm4 4h8m-8 3h5",

  top() {
    const input = field("What do I think about…", false);
    /** @param {Event} event */
    const submit = (event) => {
      event.preventDefault();
      const q = input.value.trim();
      if (q !== current().parameters.q) return go({ q, ...NO_NOTE });
      kept.clear();
      results.redraw();
    };
    return [
      ...heading("Synthesize", "Everything that you have written on a subject, from any year."),
      element("form", { class: "bar", submit }, input, element("button", {}, "Gather")),
    ];
  },

  async results({ q, folder }) {
    if (!q) return [state("Ask about a subject", "Type a question above and press Return.")];
    const found = await gather(q, folder);
    if (found.reason) return [...remarks(found), state("Nothing found", found.reason)];
    const sentences = found.sentences?.flatMap((sentence) => written(sentence, found.sources));
    const rows = found.sources.map((source) => row({ ...source, title: `[${source.n}] ${source.title}` }, day(source.date)));
    return [
      ...remarks(found),
      found.llmError && remark(found.llmError),
      found.confidence === "low" && remark("No note is a convincing match. These come closest."),
      sentences && element("section", { class: "card answer" }, ...sentences),
      element("h2", {}, "Sources"),
      element("div", { class: "source" }, ...rows),
      !sentences && !found.llmError && element("p", { class: "soft" }, "For a written answer, set llm_url in the settings, or ask your assistant."),
    ];
  },
};
