// The results of the view, and what the person has done to them.

import { element, find } from "./dom.js";
import { Memory } from "./memory.js";
import { Pane } from "./pane.js";

export const memory = new Memory("results");
export const results = new Pane(find(".results"), { memory });

/** @type {Map<string, any>} It outlives a redraw, but not a new question. */
export const kept = new Map();

/** A long list, shown a stretch at a time. */
export class Stretch {
  /**
   * @param {string} name
   * @param {number} step
   */
  constructor(name, step) {
    this.length = memory.get(name) ?? step;
    this.lengthen = () => {
      memory.set(name, this.length + step);
      results.redraw();
    };
  }

  /** @param {number} total */
  footer(total) {
    if (total <= this.length) return null;
    const count = element("small", {}, `${this.length.toLocaleString()} of ${total.toLocaleString()}`);
    return element("p", { class: "bar more" }, element("button", { click: this.lengthen }, "Show more"), count);
  }
}
