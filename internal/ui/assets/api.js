// The registry's API, and the addresses of the page's views.

/** The parameters of the view that is shown. */
export const here = new URLSearchParams(location.search);

/** The registry's own address. It has no credentials, which fetch would refuse. */
export const registryURL = new URL("..", location.origin + location.pathname).href;

/** A refusal by the registry, or its silence. */
export class ApiError extends Error {
  /** @param {number} code @param {string} message */
  constructor(code, message) {
    super(message);
    this.code = code;
  }
}

/** @param {string} path @param {Query} [query] @returns {string} */
export function link(path, query = {}) {
  const pairs = Object.entries(query).flatMap(([name, value]) => [value ?? []].flat().map((one) => [name, String(one)]));
  return pairs.length ? `${path}?${new URLSearchParams(pairs)}` : path;
}

/**
 * A route under a subject. A browser would resolve a name made of dots, so that
 * one is sent with its context.
 * @param {string} subject @param {string} [rest] @returns {string}
 */
export function subjectPath(subject, rest = "") {
  return `subjects/${encodeURIComponent(/^\.*$/.test(subject) ? `:.:${subject}` : subject)}${rest}`;
}

/** @param {string} _key @param {unknown} value @param {{source?: string}} [context] @returns {unknown} */
function keepDigits(_key, value, context) {
  const rounded = typeof value === "number" && Math.abs(value) > Number.MAX_SAFE_INTEGER;
  return rounded && context?.source && JSON.rawJSON ? JSON.rawJSON(context.source) : value;
}

/** @template T @param {string} method @param {string} path @param {object} [body] @returns {Promise<T>} */
export async function call(method, path, body) {
  const headers = { Accept: "application/json", "Content-Type": "application/json" };
  const response = await fetch(registryURL + path, { method, headers, body: body && JSON.stringify(body) }).catch(() => {
    throw new ApiError(0, "The registry does not answer. Check that it is running, and reload.");
  });
  if (response.ok) {
    return /** @type {T} */ (JSON.parse(await response.text(), keepDigits));
  }
  /** @type {{error_code?: number, message?: string}} */
  const refusal = await response.json().catch(() => ({}));
  throw new ApiError(refusal.error_code ?? response.status, refusal.message ?? `The registry answered ${response.status}.`);
}

/** @template T @param {string} path @param {Query} [query] @returns {Promise<T>} */
export function get(path, query) {
  return call("GET", link(path, query));
}
