// Calls the server's tools.

// The token arrives in the address. It is kept for this tab only, and leaves the address and the history.
export function adoptToken() {
  const token = new URLSearchParams(location.hash.slice(1)).get("token");
  if (token === null) return false;
  sessionStorage.setItem("token", token);
  history.replaceState(null, "", "#/search");
  return true;
}

export class Failure extends Error {
  /**
   * @param {string} cause
   * @param {string} nextStep
   */
  constructor(cause, nextStep) {
    super(cause);
    this.nextStep = nextStep;
  }
}

/**
 * @template {keyof import("./types.js").Tools} Name
 * @param {Name} tool
 * @param {Partial<import("./types.js").Tools[Name]["args"]>} [input]
 * @returns {Promise<import("./types.js").Tools[Name]["output"] & { images?: { base64: string }[] }>}
 */
export async function call(tool, input = {}) {
  const token = sessionStorage.getItem("token");
  const noKey = new Failure("This tab has no valid key.", "Open the whole address that “applenotes serve” printed.");
  if (!token) throw noKey;
  const request = { method: "POST", headers: { Authorization: `Bearer ${token}` }, body: JSON.stringify(input) };
  const response = await fetch(`/api/${tool}`, request).catch(() => {
    throw new Failure("The server does not answer.", "Run “applenotes serve” again, then try again.");
  });
  if (response.status === 401) throw noKey;
  if (!response.ok) throw new Failure(`The server answered ${response.status}.`, await response.text());
  const result = await response.json();
  if (result.error) throw new Failure(result.error.cause, result.error.nextStep);
  return result;
}
