import { call } from "../api.js";
import { field, heading } from "../controls.js";
import { day, element, remark, state } from "../dom.js";
import { results } from "../results.js";
import { NO_NOTE, current, go } from "../route.js";
import { row } from "../rows.js";
import { inPlainWords, remarks } from "../wording.js";
import { answer } from "./answer.js";

/** @typedef {import("../types.js").Tools["synthesize"]["output"]} Gathered */
/** @typedef {{ gathered?: Gathered, revisions?: string, failure?: string }} Request It is empty while the model writes. */

/** @type {Map<string, Request>} By question and folder. A model is slow, and is sent the notes, so it is asked once. */
const requests = new Map();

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

/** @param {import("../route.js").Parameters} parameters */
const keyOf = ({ q, folder }) => JSON.stringify([q, folder]);

/**
 * The request for an answer, which is made anew only if one of its sources has changed.
 * @param {import("../route.js").Parameters} parameters
 */
async function requestFor(parameters) {
  const [key, { q: query, folder }] = [keyOf(parameters), parameters];
  const earlier = requests.get(key);
  const isOutdated = earlier?.gathered && (!earlier.revisions || earlier.revisions !== (await revisionsOfSources(earlier.gathered)));
  const latest = requests.get(key);
  if (latest && !(isOutdated && latest === earlier)) return latest;

  /** @type {Request} */
  const request = {};
  requests.set(key, request);
  call("synthesize", { query, folder })
    .then(async (gathered) => {
      const revisions = await revisionsOfSources(gathered);
      Object.assign(request, revisions ? { gathered, revisions } : { failure: "A source has changed. Press Gather to ask again." });
    })
    .catch((error) => (request.failure = inPlainWords(error).message))
    .then(() => (current().view === "synthesize" ? results.redraw() : undefined));
  return request;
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
      const request = requests.get(keyOf(current().parameters));
      if (request?.gathered || request?.failure) requests.delete(keyOf(current().parameters));
      results.redraw();
    };
    return [
      ...heading("Synthesize", "Everything that you have written on a subject, from any year."),
      element("form", { class: "bar", submit }, input, element("button", {}, "Gather")),
    ];
  },

  async results(parameters) {
    if (!parameters.q) return [state("Ask about a subject", "Type a question above and press Return.")];
    const found = await call("sources", { query: parameters.q, folder: parameters.folder });
    const request = found.hasModel ? await requestFor(parameters) : undefined;
    // The model's wordings may have found other sources, and its citations are of those.
    const { sources, sentences, confidence, reason } = request?.gathered ?? found;
    const failure = request?.failure ?? request?.gathered?.llmError;
    if (reason) return [...remarks(found), state("Nothing found", reason)];
    const rows = sources.map((source) => row({ ...source, title: `[${source.n}] ${source.title}` }, day(source.date)));
    return [
      ...remarks(found),
      failure && remark(failure),
      confidence === "low" && remark("No note is a convincing match. These come closest."),
      request && !request.gathered && !failure && element("p", { class: "soft", role: "status" }, "Your model is writing an answer…"),
      sentences && answer(sentences, sources),
      element("h2", {}, "Sources"),
      element("div", { class: "source" }, ...rows),
      !request && element("p", { class: "soft" }, "For a written answer, set llm_url in the settings, or ask your assistant."),
    ];
  },
};
