// What an empty registry shows.

import { copyButton } from "./actions.js";
import { registryURL } from "./address.js";
import { get } from "./api.js";
import { h } from "./dom.js";
import { card } from "./parts.js";

/** @param {string} title @param {string} text @param {string} snippet @returns {HTMLElement} */
const way = (title, text, snippet) => card(title, copyButton(snippet), h("div", "padded stack tight", h("p", "", text), h("pre", "", snippet)));

const pauseAfterFailure = 5000;

/** Follows the history while a view is shown, and shows the subjects once there is one. @param {HTMLElement} view @returns {Promise<void>} */
async function awaitFirstSubject(view) {
  /** @type {number | undefined} */
  let after;
  do {
    try {
      // The first request only learns the cursor, so no change can slip in before the wait.
      /** @type {Changes} */
      const changes = await get("ext/v1/changes", { after, wait: after === undefined ? 0 : "25s", limit: 1 });
      /** @type {string[]} */
      const subjects = await get("subjects", { deleted: true, limit: 1 });
      if (subjects.length > 0 && view.isConnected) return location.reload();
      after = changes.cursor;
    } catch {
      after = undefined; // The registry may come back with another history.
      await new Promise((resolve) => setTimeout(resolve, pauseAfterFailure));
    }
  } while (view.isConnected);
}

/** @param {boolean} mayWrite @returns {Child} */
export function welcome(mayWrite) {
  const url = registryURL.slice(0, -1);
  const view = h("div", "welcome stack",
    h("h1", "", "No subjects yet"),
    h("p", "muted", "A subject holds the versions of one schema, and appears here with the first. If you expected some, check what your user may read."),
    mayWrite && h("div", "row", h("a", { class: "button primary", href: "new" }, "Write a first schema here")),
    way("From a producer", "Point any Confluent serializer here. It registers its schema with the first record.", `schema.registry.url=${url}`),
    way("From a terminal", "Any HTTP client will do.", `curl ${url}/subjects/greetings-value/versions \\\n  --json '{"schema": "\\"string\\""}'`),
    way("From another registry", "Copy all of its subjects, with their ids.", `registry migrate --from http://old-registry:8081 --url ${url}`));
  awaitFirstSubject(view);
  return view;
}
