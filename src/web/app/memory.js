// Where the person is in a list or a note. It outlives a reload, and ends with the tab.

export class Memory {
  #slot;
  /** @type {{ subject: string, values: Record<string, number> }} */
  #kept;

  /** @param {string} slot */
  constructor(slot) {
    this.#slot = slot;
    this.#kept = JSON.parse(sessionStorage.getItem(slot) ?? '{ "values": {} }');
  }

  /** @param {string} subject What is shown now. The values of another subject are forgotten. */
  turnTo(subject) {
    if (!this.isAbout(subject)) this.#kept = { subject, values: {} };
    this.#save();
  }

  /** @param {string} subject */
  isAbout(subject) {
    return subject === this.#kept.subject;
  }

  /**
   * @param {string} name
   * @returns {number | undefined}
   */
  get(name) {
    return this.#kept.values[name];
  }

  /**
   * @param {string} name
   * @param {number} value
   */
  set(name, value) {
    this.#kept.values[name] = value;
    this.#save();
  }

  #save() {
    sessionStorage.setItem(this.#slot, JSON.stringify(this.#kept));
  }
}
