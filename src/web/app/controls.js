// The field and the menus above the results.

import { call, pagesOf } from "./api.js";
import { element } from "./dom.js";
import { results } from "./results.js";
import { current, go } from "./route.js";

/** @typedef {string[][]} Options Each a value and its text. */

const KEY_PAUSE_MS = 60;
const TYPING_PAUSE_MS = 400;

/** While the person types, a quick answer is worth more than the best one. */
export let isTyping = false;
/** @type {number[]} */
let timers = [];

/**
 * A text field for the parameter `q`.
 * @param {string} label
 * @param {boolean} isLive Whether it takes effect as the person types.
 */
export function field(label, isLive) {
  const input = element("input", { type: "search", name: "q", placeholder: label, "aria-label": label, autocomplete: "off" });
  if (!isLive) return input;
  input.addEventListener("input", () => {
    timers.forEach(clearTimeout);
    isTyping = true;
    timers = [setTimeout(() => ask(input), KEY_PAUSE_MS), setTimeout(() => finishTyping(input), TYPING_PAUSE_MS)];
  });
  return input;
}

/** @param {HTMLInputElement} input */
const ask = (input) => input.isConnected && go({ q: input.value, entity: "" }, false);

/**
 * It ends once the results are those of the field's text.
 * @param {HTMLInputElement} input
 */
export function finishTyping(input) {
  timers.forEach(clearTimeout);
  isTyping = false;
  ask(input);
  return results.redraw();
}

/**
 * A menu for one parameter.
 * @param {string} name
 * @param {string} label
 * @param {Options} options
 */
export function menu(name, label, options) {
  const change = (/** @type {{ target: HTMLSelectElement }} */ { target }) => go({ [name]: target.value });
  return element("select", { name, "aria-label": label, change }, ...options.map(([value, text]) => new Option(text, value)));
}

/** A folder goes by its id, since Work as a name also means Archive/Work. */
async function folders() {
  const pages = await pagesOf((paging) => call("list-folders", paging));
  const hasAccounts = pages[0].accounts.length > 1;
  const offered = pages.flatMap((page) => page.folders).filter((folder) => folder.total > 0 && !folder.trash);
  return offered.map(({ id, path, account }) => [id, hasAccounts ? `${path} (${account})` : path]);
}

async function tags() {
  const pages = await pagesOf((paging) => call("list-tags", paging));
  return pages.flatMap((page) => page.tags).map(({ name }) => [name, name]);
}

export const folderMenu = () => menu("folder", "folder", [["", "All folders"]]);
export const tagMenu = () => menu("tag", "tag", [["", "Any tag"]]);

export function refreshMenus() {
  for (const [name, load] of Object.entries({ folder: folders, tag: tags })) {
    const select = /** @type {HTMLSelectElement | null} */ (document.querySelector(`.top select[name=${name}]`));
    // If this fails, so does the view, and that shows the reason.
    if (select) load().then((options) => fill(select, options), () => fill(select, []));
  }
}

/**
 * @param {HTMLSelectElement} select
 * @param {Options} options
 */
function fill(select, options) {
  const chosen = current().parameters[select.name] ?? "";
  // A filter in force always shows.
  const isMissing = chosen && !options.some(([value]) => value === chosen);
  const all = isMissing ? [...options, [chosen, `The chosen ${select.name}`]] : options;
  const [any, ...others] = select.options;
  // Replacing the options would close an open menu.
  if (String(others.map(({ value, text }) => [value, text])) !== String(all)) {
    select.replaceChildren(any, ...all.map(([value, text]) => new Option(text, value)));
  }
  select.value = chosen;
}

/**
 * @param {string} title
 * @param {string} purpose
 */
export const heading = (title, purpose) => [
  element("div", { class: "bar" }, element("h1", {}, title), folderMenu()),
  element("p", { class: "soft" }, purpose),
];
