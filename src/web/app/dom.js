// The parts that views are built from. Text only ever becomes text nodes.

import { Failure, call } from "./api.js";
import { changed, current, go } from "./route.js";

/** @typedef {Node | string | false | null | undefined} Child */

/**
 * @typedef {object} View
 * @property {string} title
 * @property {string} icon The path of its icon.
 * @property {() => Child[]} top Its heading and controls, made once for each visit.
 * @property {(parameters: import("./route.js").Parameters) => Promise<Child[]>} results
 */

/** @param {Child[]} children */
export const present = (children) => /** @type {(Node | string)[]} */ (children.filter(Boolean));

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Record<string, string | ((event: any) => unknown)>} attributes Functions are listeners.
 * @param {Child[]} children
 */
export function element(tag, attributes = {}, ...children) {
  const made = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") made.addEventListener(name, value);
    else made.setAttribute(name, value);
  }
  made.append(...present(children));
  return made;
}

/** @param {string} selector */
export const find = (selector) => /** @type {HTMLElement} */ (document.querySelector(selector));

/** @param {string} path */
export function icon(path) {
  const [svg, line] = ["svg", "path"].map((tag) => document.createElementNS("http://www.w3.org/2000/svg", tag));
  svg.setAttribute("viewBox", "0 0 24 24");
  svg.setAttribute("aria-hidden", "true");
  line.setAttribute("d", path);
  svg.append(line);
  return svg;
}

/**
 * An empty, loading or error state.
 * @param {string} title
 * @param {Child[]} advice
 */
export const state = (title, ...advice) => element("div", { class: "state" }, element("strong", {}, title), ...advice);

/**
 * @param {unknown} error
 * @param {() => unknown} retry
 */
export function failed(error, retry) {
  const { message, nextStep } = error instanceof Failure ? error : new Failure(String(error), "Reload the page.");
  const shown = state(message, element("div", {}, nextStep), element("button", { click: retry }, "Try again"));
  shown.setAttribute("role", "alert");
  return shown;
}

/** @param {string} text */
export const remark = (text) => element("p", { class: "remark" }, text);

/** @param {{ index?: { reason?: string }, warnings?: string[] }} result */
export const remarks = (result) => [result.index?.reason, ...(result.warnings ?? [])].map((text) => text && remark(text));

/** @param {string} time */
export const day = (time) => new Date(time).toLocaleDateString(undefined, { dateStyle: "medium" });

/**
 * @param {string} text
 * @param {string[]} words
 * @returns {Child[]}
 */
export function highlighted(text, words = []) {
  if (!words.length) return [text];
  const choices = [...words].sort((a, b) => b.length - a.length).map((word) => word.replace(/[\\^$.*+?()[\]{}|/]/g, "\\$&"));
  // A word of a script with spaces matches only whole.
  const letter = String.raw`[\p{Script=Latin}\p{Script=Cyrillic}\p{Script=Greek}]`;
  const pattern = new RegExp(`((?<!${letter})(?:${choices.join("|")})(?!${letter}))`, "iu");
  return text.split(pattern).map((part, at) => (at % 2 ? element("mark", {}, part) : part));
}

/**
 * A link that opens a note beside the view.
 * @param {{ id: string }} note
 * @param {Child[]} children
 */
export function noteLink({ id }, ...children) {
  return element("a", { href: changed({ note: id }), "data-note": id }, ...children);
}

/**
 * @param {import("./types.js").Summary & Pick<import("./types.js").SearchHit, "matched" | "attachment">} note
 * @param {string} [about]
 * @param {string[]} [words]
 */
export function row(note, about = day(note.modified), words = note.matched) {
  const { name, page, slide, sheet } = note.attachment ?? {};
  const file = [name, sheet ? `sheet ${sheet}` : slide ? `slide ${slide}` : page && `page ${page}`];
  const link = noteLink(
    note,
    element("strong", { dir: "auto" }, ...highlighted(note.title || "Untitled", words)),
    element("p", { dir: "auto" }, ...highlighted(note.locked ? "Locked" : note.snippet.replaceAll("\n", " · "), words)),
    element("small", {}, [note.folder, about, ...file].filter(Boolean).join(" · ")),
  );
  link.className = "row";
  return link;
}

/**
 * @param {string} text
 * @param {Child[]} source
 */
export const quotation = (text, ...source) => element("blockquote", { dir: "auto" }, text, element("small", {}, ...source));

/**
 * A text field for the parameter `q`.
 * @param {string} label
 * @param {boolean} isLive Whether it takes effect as the person types.
 */
export function field(label, isLive) {
  const input = element("input", { type: "search", name: "q", placeholder: label, "aria-label": label, autocomplete: "off" });
  let timer = 0;
  if (isLive) {
    input.addEventListener("input", () => {
      clearTimeout(timer);
      timer = setTimeout(() => input.isConnected && go({ q: input.value, entity: "" }, false), 90);
    });
  }
  return input;
}

/**
 * A menu for one parameter.
 * @param {string} name
 * @param {string} label
 * @param {string[][]} options Each a value and its text.
 */
export function menu(name, label, options) {
  const change = (/** @type {{ target: HTMLSelectElement }} */ { target }) => go({ [name]: target.value });
  return element("select", { name, "aria-label": label, change }, ...options.map(([value, text]) => new Option(text, value)));
}

/**
 * @param {"folder" | "tag"} name
 * @param {string} any The text for no choice.
 * @param {() => Promise<string[]>} load
 */
export function loadedMenu(name, any, load) {
  const select = menu(name, name, [["", any]]);
  // If this fails, so does the view, and that shows the reason.
  load().then(
    (values) => {
      select.append(...[...new Set(values)].map((value) => new Option(value)));
      select.value = current().parameters[name] ?? "";
    },
    () => {},
  );
  return select;
}

export function folderMenu() {
  /** @type {(folder: import("./types.js").Tools["list-folders"]["output"]["folders"][number]) => boolean} */
  const isOffered = (folder) => folder.total > 0 && !folder.trash;
  return loadedMenu("folder", "All folders", async () =>
    (await call("list-folders", { limit: 500 })).folders.filter(isOffered).map((folder) => folder.path),
  );
}

/**
 * @param {string} title
 * @param {string} purpose
 */
export const heading = (title, purpose) => [
  element("div", { class: "bar" }, element("h1", {}, title), folderMenu()),
  element("p", { class: "soft" }, purpose),
];

/**
 * Shows a list in stretches, with a button for the next.
 * @template Item
 * @param {Item[]} items
 * @param {(item: Item) => HTMLElement} render
 */
export function inStretches(items, render) {
  const STRETCH = 20;
  const list = element("div", {}, ...items.slice(0, STRETCH).map(render));
  const click = () => {
    const next = items.slice(list.children.length, list.children.length + STRETCH).map(render);
    list.append(...next);
    next[0].querySelector("a")?.focus();
    more.hidden = list.children.length === items.length;
  };
  const more = element("button", { click }, "Show more");
  return [list, items.length > STRETCH && more];
}
