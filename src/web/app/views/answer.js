// A model's answer: paragraphs and lists, with links for citations and a flag on what the sources do not support.

import { element } from "../dom.js";
import { noteLink } from "../rows.js";

/** @typedef {import("../types.js").Source} Source */
/** @typedef {import("../types.js").Sentence} Sentence */

const CITATION_OR_BOLD = /(\[\d+(?:\s*[,;–-]\s*\d+)*\]|\*\*[^*]+\*\*)/;
const LIST_MARKER = /^(?:[-*•]|(\d+)[.)])\s+/;

/**
 * @param {Sentence[]} sentences
 * @param {Source[]} sources
 */
export function answer(sentences, sources) {
  const card = element("section", { class: "card answer" });
  for (const line of new Set(sentences.map((sentence) => sentence.line))) {
    const [first, ...rest] = sentences.filter((sentence) => sentence.line === line);
    const [marker = "", number] = LIST_MARKER.exec(first.text) ?? [];
    const parts = [{ ...first, text: first.text.slice(marker.length) }, ...rest].flatMap((sentence) => written(sentence, sources));
    if (!marker) {
      card.append(element("p", {}, ...parts));
      continue;
    }
    const list = number ? "ol" : "ul";
    if (card.lastElementChild?.localName !== list) card.append(element(list));
    card.lastElementChild?.append(element("li", number ? { value: number } : {}, ...parts));
  }
  return card;
}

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
 * @param {Sentence} sentence
 * @param {Source[]} sources
 */
function written({ text, supported, problem }, sources) {
  const parts = text.replace(/^#+\s(.*)/, "**$1**").split(CITATION_OR_BOLD).flatMap((part, at) => {
    if (at % 2 === 0) return [part];
    return part.startsWith("[") ? links(part, sources) : [element("b", {}, part.slice(2, -2))];
  });
  return [element("span", supported ? {} : { class: "unsupported" }, ...parts), problem && element("small", { class: "problem" }, ` ${problem}`), " "];
}
