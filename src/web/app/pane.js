// A part of the page that is drawn from the server's answers, and drawn again when those may have changed.

import { element, present, state } from "./dom.js";
import { inPlainWords } from "./wording.js";

/** @typedef {() => Promise<import("./dom.js").Child[]>} Drawing */

/** What is shown may since have been locked, so it does not outstay a slow answer. */
const PATIENCE_MS = 1000;

export class Pane {
  /** @type {Drawing} */
  #draw = async () => [];
  #latest = Promise.resolve();
  #turn = 0;
  #timer = 0;
  /** @type {string | undefined} That of what is shown, if the next drawing may leave it in place. */
  #markup;
  /** @type {number | undefined} Where to scroll once the answer is here. */
  #scroll;

  /**
   * @param {HTMLElement} place
   * @param {{ scroller?: HTMLElement, memory?: import("./memory.js").Memory, onDrawn?: () => void }} [options]
   */
  constructor(place, { scroller = place, memory, onDrawn } = {}) {
    this.place = place;
    this.scroller = scroller;
    this.memory = memory;
    this.onDrawn = onDrawn;
    scroller.addEventListener("scroll", () => this.#scroll === undefined && memory?.set("scroll", scroller.scrollTop));
  }

  /** @param {Drawing} draw Of something new, so it starts at the top, or after a reload where it was. */
  show(draw) {
    this.#draw = draw;
    this.#scroll = this.memory?.get("scroll") ?? 0;
    this.#markup = undefined;
    return this.redraw();
  }

  /** Keeps the scroll and the focus. It ends once the page has the latest answer. */
  redraw() {
    return (this.#latest = this.#load());
  }

  /** @returns {Promise<void>} */
  async #load() {
    const turn = ++this.#turn;
    this.place.ariaBusy = "true";
    this.#timer ||= setTimeout(() => this.#interrupt(state("Working it out…")), PATIENCE_MS);
    const children = await this.#draw().catch(failed);
    // A slower answer to an earlier question must not replace a later one.
    if (turn !== this.#turn) return this.#latest;
    clearTimeout(this.#timer);
    this.#timer = 0;
    if (Array.isArray(children)) this.#put(element("div", {}, ...children));
    else this.#interrupt(children);
    this.place.ariaBusy = "false";
  }

  /** @param {HTMLElement} notice It stands in for the contents, which come back at the same place. */
  #interrupt(notice) {
    this.#scroll ??= this.scroller.scrollTop;
    this.#markup = undefined;
    this.place.replaceChildren(notice);
  }

  /** @param {HTMLElement} drawn */
  #put(drawn) {
    const scroll = this.#scroll ?? this.scroller.scrollTop;
    this.#scroll = undefined;
    // What a canvas shows is not in its markup.
    if (drawn.innerHTML === this.#markup && !drawn.querySelector("canvas")) return;
    this.#markup = drawn.innerHTML;
    const stops = () => /** @type {HTMLElement[]} */ ([...this.place.querySelectorAll("a, button, canvas")]);
    const focused = stops().findIndex((stop) => stop === document.activeElement);
    this.place.replaceChildren(...present([...drawn.childNodes]));
    this.onDrawn?.();
    stops()[focused]?.focus({ preventScroll: true });
    this.scroller.scrollTop = scroll;
    dispatchEvent(new Event("drawn"));
  }
}

/** @param {unknown} error */
function failed(error) {
  const { message, nextStep } = inPlainWords(error);
  const retry = element("button", { click: () => dispatchEvent(new Event("retry")) }, "Try again");
  const shown = state(message, element("div", {}, nextStep), retry);
  shown.setAttribute("role", "alert");
  return shown;
}
