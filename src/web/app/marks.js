// Marks stretches of text.

import { element, present } from "./dom.js";

const LETTER = /[\p{Alphabetic}\p{N}]/gu;

/**
 * The text in pieces: the odd ones are the words.
 * @param {string} text
 * @param {string[]} words
 */
export function splitAtWords(text, words) {
  if (!words.length) return [text];
  const choices = [...words].sort((a, b) => b.length - a.length).map((word) => word.replace(/[\\^$.*+?()[\]{}|/]/g, "\\$&"));
  // A word of a script with spaces matches only whole.
  const letter = String.raw`[\p{Script=Latin}\p{Script=Cyrillic}\p{Script=Greek}]`;
  return text.split(new RegExp(`((?<!${letter})(?:${choices.join("|")})(?!${letter}))`, "iu"));
}

/**
 * @param {string} text
 * @param {string[]} words
 */
export function highlighted(text, words = []) {
  return present(splitAtWords(text, words).map((part, at) => (at % 2 ? element("mark", { class: "word" }, part) : part)));
}

/** @param {Element} root */
function textNodes(root) {
  const walker = document.createTreeWalker(root, NodeFilter.SHOW_TEXT);
  const nodes = [];
  while (walker.nextNode()) nodes.push(/** @type {Text} */ (walker.currentNode));
  return nodes;
}

/**
 * @param {Element} root
 * @param {string[]} words
 */
export function markWords(root, words) {
  if (words.length) for (const node of textNodes(root)) node.replaceWith(...highlighted(node.data, words));
}

/**
 * Wraps stretches of the text, counted in letters and digits. They come in order, and do not overlap.
 * @param {Element} root
 * @param {{ start: number, end: number, wrapper: () => HTMLElement }[]} stretches
 */
export function wrapLetters(root, stretches) {
  /** @type {[Range, HTMLElement][]} */
  const wrapped = [];
  let [passed, next] = [0, 0];
  for (const node of stretches.length ? textNodes(root) : []) {
    const places = [...node.data.matchAll(LETTER)].map((letter) => letter.index);
    for (; places.length && stretches[next]?.start < passed + places.length; next++) {
      const { start, end, wrapper } = stretches[next];
      const range = new Range();
      range.setStart(node, start > passed ? places[start - passed] : 0);
      range.setEnd(node, places[end - passed] ?? node.length);
      if (end > Math.max(start, passed)) wrapped.push([range, wrapper()]);
      if (end > passed + places.length) break;
    }
    passed += places.length;
  }
  for (const [range, wrapper] of wrapped.reverse()) range.surroundContents(wrapper);
}
