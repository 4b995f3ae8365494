// The parts that views are built from. Text only ever becomes text nodes.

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

/** @param {string} text */
export const remark = (text) => element("p", { class: "remark" }, text);

/** @param {string} [why] Why a list stops here. */
export const ending = (why) => why && element("p", { class: "soft" }, why);

/** @param {string} time */
export const day = (time) => new Date(time).toLocaleDateString(undefined, { dateStyle: "medium" });

/** @param {boolean} isDone */
export const tick = (isDone) => element("span", { class: isDone ? "tick done" : "tick", role: "img", "aria-label": isDone ? "Done" : "Open" });

/**
 * @param {string} text
 * @param {Child[]} source
 */
export const quotation = (text, ...source) => element("blockquote", { dir: "auto" }, text, element("small", {}, ...source));
