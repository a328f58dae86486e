// The registry's API.

import { link, registryURL } from "./address.js";
import { fetchAsUser } from "./expiry.js";

/** The error codes that views tell apart. */
export const codes = { subjectNotFound: 40401, versionNotFound: 40402, incompatible: 40901, conflict: 40980, erased: 41001 };

/** A refusal by the registry. */
export class ApiError extends Error {
  /** @param {number} code @param {string} message */
  constructor(code, message) {
    super(message);
    this.code = code;
  }
}

/** No answer at all. */
export class Silence extends Error {
  message = "The registry does not answer. Check that it is running.";
}

/** For a promise's catch: one refusal becomes undefined. @param {number} code @returns {(error: unknown) => undefined} */
export const tolerating = (code) => (error) => {
  if (!(error instanceof ApiError && error.code === code)) throw error;
};

/**
 * A route under a subject. A browser would resolve a name made of dots, so that
 * one is sent with its context.
 * @param {string} subject @param {string} [rest] @param {string} [collection] @returns {string}
 */
export function subjectPath(subject, rest = "", collection = "subjects") {
  return `${collection}/${encodeURIComponent(/^\.*$/.test(subject) ? `:.:${subject}` : subject)}${rest}`;
}

/** One of this registry's own routes under a subject. @param {string} subject @param {string} route @returns {string} */
export const extPath = (subject, route) => `ext/v1/${subjectPath(subject, `/${route}`)}`;

/** @param {string} _key @param {unknown} value @param {{source?: string}} [context] @returns {unknown} */
function keepDigits(_key, value, context) {
  const rounded = typeof value === "number" && context?.source !== undefined && context.source !== String(value);
  return rounded && context.source && JSON.rawJSON ? JSON.rawJSON(context.source) : value;
}

/** Parses JSON, and lets each number keep its digits. That is slow, so it is spared where all are short integers. @template T @param {string} text @returns {T} */
export const parseExactly = (text) => (/\d{16}|\d[.eE][\d+-]|-0/.test(text) ? /** @type {T} */ (JSON.parse(text, keepDigits)) : JSON.parse(text));

/** @typedef {{signal?: AbortSignal, headers?: Record<string, string>, onWarning?: (message: string) => void}} Extras */

/** Reads a text that Go has quoted. A control character such as \n becomes a space. @param {string} quoted @returns {string} */
function unquote(quoted) {
  return quoted.slice(1, -1).replace(/\\(?:(x\w{2}|u\w{4}|U\w{8})|(["\\])|.)/g, (_escape, code, literal) => {
    return code ? String.fromCodePoint(parseInt(code.slice(1), 16)) : literal ?? " ";
  });
}

/** The messages of the warnings about a write. Each is a header with an id and a quoted text. @param {Response} response @returns {string[]} */
function warningsOf(response) {
  const quoted = response.headers.get("X-Registry-Warning")?.match(/"(?:[^"\\]|\\.)*"/g) ?? [];
  return quoted.map(unquote);
}

/** @template T @param {string} method @param {string} path @param {object} [body] @param {Extras} [extras] @returns {Promise<T>} */
export async function call(method, path, body, { signal, headers: extraHeaders, onWarning } = {}) {
  const headers = { Accept: "application/json", "Content-Type": "application/json", ...extraHeaders };
  /** @returns {never} */
  const silence = () => { throw new Silence(); };
  const response = await fetchAsUser(registryURL + path, { method, headers, signal, body: body && JSON.stringify(body) }).catch(silence);
  if (response.ok) {
    if (onWarning) warningsOf(response).forEach(onWarning);
    return parseExactly(await response.text().catch(silence));
  }
  /** @type {{error_code?: number, message?: string}} */
  const refusal = await response.json().catch(() => ({}));
  throw new ApiError(refusal.error_code ?? response.status, refusal.message ?? `The registry answered ${response.status}.`);
}

let reading = new AbortController();

/** Ends the reads under way, which belong to a view that has been left. @returns {void} */
export function abandonReads() {
  reading.abort();
  reading = new AbortController();
}

/** @template T @param {string} path @param {Query} [query] @returns {Promise<T>} */
export const get = (path, query) => call("GET", link(path, query), undefined, { signal: reading.signal });
