// The place in the open note, which nothing that loads or changes may move.

import { find } from "../dom.js";
import { Memory } from "../memory.js";

export const aside = find("#note");
export const memory = new Memory("note");

/** The line that was found: on a PDF's page, in text, or else its file. */
export const foundLine = () => ["region", "passage", "found"].map((name) => aside.querySelector(`.${name}`)).find(Boolean);

/** @param {Element} part */
const isInSight = (part) => part.getBoundingClientRect().top >= aside.offsetTop && part.getBoundingClientRect().top < innerHeight;

/** How far down the window the line stands, if it is in sight. */
export function heightOfLine() {
  const line = foundLine();
  return line && isInSight(line) ? line.getBoundingClientRect().top : undefined;
}

/**
 * Keeps the line that was found where it is, or else the first paragraph in sight. Safari does not by itself.
 * @param {() => void} change
 */
export function steadily(change) {
  const anchor = [aside.querySelector("article .passage"), ...aside.querySelectorAll("article > *")].find((part) => part && isInSight(part));
  const before = anchor?.getBoundingClientRect().top ?? 0;
  change();
  if (anchor?.isConnected) aside.scrollTop += anchor.getBoundingClientRect().top - before;
}
