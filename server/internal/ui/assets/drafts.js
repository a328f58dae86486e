// Unregistered edits, which last as long as the browser's tab.

import { registryURL } from "./address.js";

/** @typedef {Pick<Content, "schema" | "references">} Draft */

/** Several registries may share an origin behind one proxy. @param {string} key @returns {string} */
const entry = (key) => `draft ${registryURL} ${key}`;

/** Set while an edit is nowhere but on the screen, because the browser has no room for it. */
let unkept = false;
addEventListener("beforeunload", (event) => unkept && event.preventDefault());

/** @param {string} key @returns {Draft | undefined} */
export function keptDraft(key) {
  try {
    return JSON.parse(sessionStorage.getItem(entry(key)) ?? "null") ?? undefined;
  } catch {
    return undefined;
  }
}

/** @param {string} key @param {Draft} [draft] none forgets it @returns {void} */
export function keepDraft(key, draft) {
  try {
    if (draft) sessionStorage.setItem(entry(key), JSON.stringify(draft));
    else sessionStorage.removeItem(entry(key));
    unkept = false;
  } catch {
    unkept = Boolean(draft);
  }
}
