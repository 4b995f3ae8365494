// All state that the back button restores is in the address: #/view?name=value.

/** @typedef {Record<string, string>} Parameters */

/** The parameters of the open note, as the changes that close it. */
export const NO_NOTE = { note: "", at: "", exact: "", words: "" };

export function current() {
  const [path, query] = location.hash.slice(2).split("?");
  return { view: path || "search", /** @type {Parameters} */ parameters: Object.fromEntries(new URLSearchParams(query)) };
}

/**
 * @param {string} view
 * @param {Parameters} parameters Empty ones are left out.
 */
export function address(view, parameters = {}) {
  const query = new URLSearchParams(Object.entries(parameters).filter(([, value]) => value)).toString();
  return `#/${view}${query && "?"}${query}`;
}

/**
 * This view's address, with some parameters changed.
 * @param {Parameters} changes
 */
export function changed(changes) {
  const { view, parameters } = current();
  return address(view, { ...parameters, ...changes });
}

/**
 * @param {Parameters} changes
 * @param {boolean} [isStep] Whether the back button undoes it. Typing is no step.
 */
export function go(changes, isStep = true) {
  if (changed(changes) === location.hash) return;
  history[isStep ? "pushState" : "replaceState"](null, "", changed(changes));
  dispatchEvent(new HashChangeEvent("hashchange"));
}
