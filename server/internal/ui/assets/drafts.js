// Unregistered edits, which last as long as the browser's tab.

import { registryURL } from "./address.js";

/**
 * @typedef {object} Draft
 * @property {string} schemaType
 * @property {string} schema
 * @property {Reference[]} references
 * @property {string} metadata JSON as it was typed, with sensitive values masked
 * @property {string} ruleSet JSON as it was typed
 */

/** Several registries may share an origin behind one proxy. @param {string} key @returns {string} */
const entry = (key) => `draft ${registryURL} ${key}`;

/** The keys of the edits that are nowhere but on the screen, because the browser has no room for them. */
const unkept = new Set();
addEventListener("beforeunload", (event) => unkept.size > 0 && event.preventDefault());

/** @template T @param {string} key @returns {T | undefined} */
export function keptDraft(key) {
  try {
    return JSON.parse(sessionStorage.getItem(entry(key)) ?? "null") ?? undefined;
  } catch {
    return undefined;
  }
}

/** @param {string} key @param {object} [draft] none forgets it @returns {void} */
export function keepDraft(key, draft) {
  unkept.delete(key);
  try {
    if (draft) sessionStorage.setItem(entry(key), JSON.stringify(draft));
    else sessionStorage.removeItem(entry(key));
  } catch {
    if (draft) unkept.add(key);
  }
}
