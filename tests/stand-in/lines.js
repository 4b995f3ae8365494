// A body is a list of lines, each `{style, indent, runs: [{text, bold, italic, link}]}`.
// A run of a tag, table, divider or file has an `object`, which gets a row of its own in the store.
import { randomUUID } from "node:crypto";

export const plainLine = (text) => ({ style: "body", runs: text ? [{ text }] : [] });
export const objectRun = (object) => ({ text: "\ufffc", object: { id: randomUUID().toUpperCase(), ...object } });
export const objectLine = (object) => ({ style: "body", runs: [objectRun(object)] });

export const tagOf = (run) => (run.object?.kind === "tag" ? run.object.name : undefined);
export const textOf = (line) => line.runs.map((run) => run.text).join("");

const shownText = (line) => line.runs.map((run) => (tagOf(run) ? `#${tagOf(run)}` : run.text.replaceAll("\ufffc", ""))).join("");
const titleLine = (note) => note.lines.findIndex((line) => shownText(line).trim());

/** Notes shortens a long first line. */
export function titleOf(note) {
  const letters = [...shownText(note.lines[titleLine(note)] ?? plainLine("")).trim()];
  return letters.length <= 80 ? letters.join("") : `${letters.slice(0, 79).join("")}…`;
}

export const belowTitle = (note) => note.lines.slice(titleLine(note) + 1).map(textOf).join("\n");
