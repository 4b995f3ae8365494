// What Notes makes of Markdown. It knows less than CommonMark, and what it does not know stays as typed.
import { objectLine, plainLine } from "./lines.js";
import { systemOf } from "./systems.js";

const STYLES = { "# ": "title", "## ": "heading", "### ": "subheading", "- ": "dash", "* ": "ul", "": "body" };
const MARKS = { "**": "bold", "*": "italic", "~~": "strike" };
const INLINE = /\\([!-/:-@[-`{-~])|&#(\d+);|\[((?:\\.|[^\]\\])+)\]\(((?:\\.|[^)\\])+)\)|`([^`]+)`|(?<=\S)(\*\*|\*|~~)|(\*\*|\*|~~)(?=\S)|([^])/gu;
const unescaped = (text) => text.replace(/\\([!-/:-@[-`{-~])/g, "$1");

function runsOf(state, source) {
  const [runs, open] = [[], {}];
  const add = (text, more) => runs.push({ text, ...open, ...more });
  for (const [, escaped, number, label, link, code, closing, opening, letter] of source.matchAll(INLINE)) {
    const mark = MARKS[closing ?? opening];
    if (mark) open[mark] = !open[mark];
    else if (label) add(unescaped(label), { link: unescaped(link) });
    else if (code) add(code, { highlight: Boolean(state.highlightsCode) });
    else add(number ? String.fromCodePoint(Number(number)) : (escaped ?? letter));
  }
  const look = (run) => JSON.stringify({ ...run, text: "" });
  return runs.reduce((joined, run) => {
    if (joined.length > 0 && look(joined.at(-1)) === look(run)) joined.at(-1).text += run.text;
    else joined.push(run);
    return joined;
  }, []);
}

function lineOf(state, source) {
  const [, quote, indent, marker = "", text] = /^(> )?( *)(#{1,3} |- \[[ x]\](?: |$)|[-*] |\d+\. )?(.*?) *$/s.exec(source);
  const isItem = marker.includes("[");
  if (isItem && state.ticksStayText) return plainLine(source);
  return {
    style: STYLES[marker] ?? (isItem ? "checklist" : "ol"),
    start: parseInt(marker) || 0,
    done: marker.includes("x"),
    quote: quote && !state.quotesArePlain ? 1 : 0,
    indent: Math.floor(indent.length / 4),
    runs: runsOf(state, text),
  };
}

function tableOf(state, [head, , ...rest]) {
  const cells = (row) => row.trim().slice(1, -1).split(/(?<!\\)\|/);
  return objectLine({ kind: "table", rows: [head, ...rest].map((row) => cells(row).map((cell) => runsOf(state, cell.trim()))) });
}

export function importMarkdown(state, markdown) {
  const [sources, lines] = [markdown.split("\n"), []];
  const takeWhile = (test) => {
    const end = sources.findIndex((source) => !test(source));
    return sources.splice(0, end < 0 ? sources.length : end);
  };
  while (sources.length > 0) {
    if (sources[0].startsWith("|") && /^\|( *-+ *\|)+$/.test(sources[1] ?? "")) {
      // A list directly before a table loses its last item's style.
      if (["ul", "dash", "ol", "checklist"].includes(lines.at(-1)?.style)) lines.at(-1).style = "body";
      lines.push(tableOf(state, takeWhile((source) => source.startsWith("|"))));
      continue;
    }
    const source = sources.shift();
    if (source.startsWith("```")) {
      lines.push(...takeWhile((code) => code !== source).map((code) => ({ ...plainLine(code), style: "code" })));
      sources.shift();
    } else if (source === "---" && systemOf(state).hasDividers) lines.push(objectLine({ kind: "divider" }));
    else if (source !== "" || state.keepsBlankLines) lines.push(lineOf(state, source));
  }
  return lines;
}
