// One attachment: its picture and its text, a page at a time.

import { call, pagesOf } from "../api.js";
import { element, present } from "../dom.js";
import { highlighted } from "../marks.js";
import { FILE_PROBLEMS, inPlainWords } from "../wording.js";
import { foundLine, memory, steadily } from "./place.js";

/** @typedef {import("../types.js").Tools["get-attachment"]["output"]} File */
/** @typedef {import("../types.js").Found & { words: string[] }} Found */

export const PICTURED = ["image", "drawing", "pdf"];
/** @type {Record<string, string>} */
const PAGE_NAMES = { presentation: "Slide", spreadsheet: "Sheet" };

/** @param {string} text */
const problem = (text) => element("small", {}, text);

export class Viewer {
  hasFailed = false;
  #id = "";
  /** @type {Found | undefined} */
  #found;
  #page;
  #pageCount = 1;
  // The controls are made once, so that they keep the focus.
  #previous = element("button", { click: () => this.#turn(-1) }, "‹");
  #next = element("button", { click: () => this.#turn(1) }, "›");
  #count = element("small");
  #enlarge = element("button", { "aria-pressed": "false", click: () => this.#toggleSize() }, "Enlarge");
  #controls = element("div", { class: "bar", hidden: "" }, this.#previous, this.#count, this.#next, this.#enlarge);
  #contents = element("div");
  element = element("div", { class: "viewer" }, this.#controls, this.#contents);

  /**
   * It loads once it is nearly in sight.
   * @param {string} id
   * @param {{ width: number, height: number } | undefined} room That of its picture.
   * @param {Found} [found] The line that was found, if it is in this file.
   */
  constructor(id, room, found) {
    [this.#id, this.#found] = [id, found];
    this.#page = memory.get(`page ${id}`) ?? found?.attachment?.page ?? 1;
    const height = memory.get(`height ${id}`);
    if (height) this.element.style.height = `${height}px`;
    if (room) {
      const frame = element("div", { class: "room" });
      Object.assign(frame.style, { width: `${room.width}px`, aspectRatio: `${room.width} / ${room.height}` });
      this.#contents.append(frame);
    }
    const watcher = new IntersectionObserver(async (entries) => {
      if (!entries.some((entry) => entry.isIntersecting)) return;
      watcher.disconnect();
      await this.#load();
      if (found && !height) foundLine()?.scrollIntoView({ block: "center" });
    });
    watcher.observe(this.element);
  }

  /** @param {number} step */
  #turn(step) {
    const page = Math.min(this.#pageCount, Math.max(1, this.#page + step));
    if (page === this.#page) return;
    memory.set(`page ${this.#id}`, (this.#page = page));
    this.#load();
  }

  #toggleSize() {
    this.#enlarge.ariaPressed = String(this.element.classList.toggle("enlarged"));
    this.element.querySelector(".region")?.scrollIntoView({ block: "nearest", inline: "start" });
  }

  async #load() {
    const page = this.#page;
    const found = (this.#found?.attachment?.page ?? 1) === page ? this.#found : undefined;
    const loading = call("get-attachment", { id: this.#id }).then(async (file) => ({ file, parts: await contents(file, page, found) }));
    const { file, parts } = await loading.catch((error) => ({ file: undefined, parts: [problem(inPlainWords(error).message)] }));
    if (page !== this.#page) return;
    this.hasFailed = !file;
    steadily(() => {
      this.#contents.replaceChildren(...present(parts));
      this.element.style.height = "";
      if (file) this.#showControls(file);
    });
    if (this.element.isConnected) memory.set(`height ${this.#id}`, this.element.offsetHeight);
  }

  /** @param {File} file */
  #showControls({ type, pageCount }) {
    const name = PAGE_NAMES[type] ?? "Page";
    this.#pageCount = pageCount ?? 1;
    this.#count.textContent = `${name} ${this.#page} of ${this.#pageCount}`;
    // A button that is really disabled would lose the focus.
    Object.assign(this.#previous, { ariaLabel: `Previous ${name.toLowerCase()}`, ariaDisabled: String(this.#page === 1) });
    Object.assign(this.#next, { ariaLabel: `Next ${name.toLowerCase()}`, ariaDisabled: String(this.#page === this.#pageCount) });
    for (const part of [this.#previous, this.#count, this.#next]) part.hidden = this.#pageCount === 1;
    this.#enlarge.hidden = !(pageCount && this.#contents.querySelector("img"));
    this.#controls.hidden = this.#count.hidden && this.#enlarge.hidden;
  }
}

/**
 * @param {File} file
 * @param {number} page
 * @param {Found} [found]
 */
async function contents(file, page, found) {
  // What Notes has read in a file is there even when the file is not.
  const obstacle = file.state in FILE_PROBLEMS && problem(FILE_PROBLEMS[file.state]);
  const picture = obstacle || (PICTURED.includes(file.type) && (await pictureOf(file, page, found)));
  const text = await textOf(file, page);
  const summary = element("summary", {}, file.type === "audio" ? "Transcript" : "Text");
  const details = element("details", {}, summary, element("div", { dir: "auto" }, ...marked(text, found)));
  details.open = found ? !found.regions.length : !picture && Boolean(file.pageCount);
  return [picture, text && details];
}

/**
 * @param {File} file
 * @param {number} page
 * @param {Found} [found]
 */
async function pictureOf({ id, name, pageCount }, page, found) {
  const result = await call("get-attachment", { id, format: "image", pages: pageCount ? String(page) : undefined }).catch(() => null);
  if (!result?.images) return problem("This picture cannot be shown here. Open the note in Notes.");
  const size = { width: String(result.width), height: String(result.height) };
  const picture = element("img", { alt: name, ...size, src: `data:image/jpeg;base64,${result.images[0].base64}` });
  const regions = (found?.regions ?? []).map(({ isWord, ...sides }) => {
    const region = element("span", { class: isWord ? "region word" : "region" });
    for (const [side, share] of Object.entries(sides)) region.style.setProperty(side, `${100 * share}%`);
    return region;
  });
  return element("div", { class: "sheet" }, element("div", {}, picture, ...regions));
}

/**
 * @param {File} file
 * @param {number} page
 */
async function textOf({ id, pageCount }, page) {
  const parts = await pagesOf(({ cursor }) => call("get-attachment", { id, cursor, pages: pageCount ? String(page) : undefined }));
  return parts.map((part) => part.content).join("").replace(/^\[\w+ \d+\]\n/, "").trim();
}

/**
 * @param {string} text
 * @param {Found} [found]
 */
function marked(text, found) {
  const at = found ? text.indexOf(found.text) : -1;
  if (!found || at < 0) return [text];
  const line = element("mark", { class: "passage" }, ...highlighted(found.text, found.words));
  return [text.slice(0, at), line, text.slice(at + found.text.length)];
}
