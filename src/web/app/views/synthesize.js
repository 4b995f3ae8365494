import { call } from "../api.js";
import { day, element, field, heading, noteLink, remark, remarks, row, state } from "../dom.js";
import { go } from "../route.js";

/**
 * A sentence of the answer, with its citations as links.
 * @param {import("../types.js").Sentence} sentence
 * @param {{ id: string }[]} sources
 */
function written({ text, supported, problem }, sources) {
  const parts = String(text).split(/(\[\d+\])/).map((part, at) => {
    const source = at % 2 && sources[Number(part.slice(1, -1)) - 1];
    return source ? noteLink(source, part) : part;
  });
  return [element("span", supported ? {} : { class: "unsupported" }, ...parts), problem && element("small", { class: "problem" }, ` ${problem}`), " "];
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
      go({ q: input.value.trim(), note: "" });
    };
    return [
      ...heading("Synthesize", "Everything that you have written on a subject, from any year."),
      element("form", { class: "bar", submit }, input, element("button", {}, "Gather")),
    ];
  },

  async results({ q, folder }) {
    if (!q) return [state("Ask about a subject", "Type a question above and press Return.")];
    const found = await call("synthesize", { query: q, folder });
    if (found.reason) return [...remarks(found), state("Nothing found", found.reason)];
    const sentences = found.sentences?.flatMap((sentence) => written(sentence, found.sources));
    const rows = found.sources.map((source) => row({ ...source, title: `[${source.n}] ${source.title}` }, day(source.created)));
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
