// Calls the server's tools.

/** A new tab asks the open ones for the token. Only pages of this origin can hear it. */
const tabs = new BroadcastChannel("token");
const ANSWER_MS = 500;

tabs.addEventListener("message", ({ data }) => {
  const token = sessionStorage.getItem("token");
  if (data.wanted && token) tabs.postMessage({ token });
  if (data.token && !token) sessionStorage.setItem("token", data.token);
});

// The token arrives in the address. It is kept for this tab only, and leaves the address and the history.
export function adoptToken() {
  const token = new URLSearchParams(location.hash.slice(1)).get("token");
  if (token === null) return false;
  sessionStorage.setItem("token", token);
  history.replaceState(null, "", "#/search");
  return true;
}

async function token() {
  if (!sessionStorage.getItem("token")) {
    tabs.postMessage({ wanted: true });
    await new Promise((resolve) => {
      tabs.addEventListener("message", ({ data }) => data.token && resolve(null));
      setTimeout(resolve, ANSWER_MS);
    });
  }
  return sessionStorage.getItem("token");
}

export class Failure extends Error {
  /**
   * @param {string} cause
   * @param {string} nextStep
   * @param {string} [code]
   */
  constructor(cause, nextStep, code) {
    super(cause);
    this.nextStep = nextStep;
    this.code = code;
  }
}

/**
 * @param {string} name
 * @param {RequestInit} options
 */
export async function request(name, options) {
  const key = await token();
  const noKey = new Failure("This tab has no valid key.", "Open the whole address that “applenotes serve” printed.");
  if (!key) throw noKey;
  const response = await fetch(`/api/${name}`, { ...options, headers: { Authorization: `Bearer ${key}` } }).catch(() => {
    throw new Failure("The server does not answer.", "Run “applenotes serve” again. This page then comes back by itself.");
  });
  if (response.status === 401) throw noKey;
  if (!response.ok) throw new Failure(`The server answered ${response.status}.`, await response.text());
  return response;
}

/**
 * @template {keyof import("./types.js").Tools} Name
 * @param {Name} tool
 * @param {Partial<import("./types.js").Tools[Name]["args"]>} [input]
 * @returns {Promise<import("./types.js").Tools[Name]["output"] & { images?: { base64: string }[] }>}
 */
export async function call(tool, input = {}) {
  const response = await request(tool, { method: "POST", body: JSON.stringify(input) });
  const result = await response.json();
  if (result.error) throw new Failure(result.error.cause, result.error.nextStep, result.error.code);
  return result;
}

const LARGEST_PAGE = 500;

/**
 * The pages of a result, until they have `wanted` items. There is at least one.
 * @template {{ nextCursor?: string }} Page
 * @param {(paging: { limit: number, cursor?: string }) => Promise<Page>} load
 */
export async function pagesOf(load, wanted = Infinity) {
  const pages = [];
  let cursor;
  do {
    /** @type {Page} */
    const page = await load({ limit: Math.min(LARGEST_PAGE, wanted - pages.length * LARGEST_PAGE), cursor });
    pages.push(page);
    cursor = page.nextCursor;
  } while (cursor && pages.length * LARGEST_PAGE < wanted);
  return pages;
}
