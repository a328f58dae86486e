// What an empty registry shows.

import { copyButton } from "./actions.js";
import { registryURL } from "./address.js";
import { h } from "./dom.js";
import { card } from "./parts.js";

/** @param {string} title @param {string} text @param {string} snippet @returns {HTMLElement} */
const way = (title, text, snippet) => card(title, copyButton(snippet), h("div", "padded stack tight", h("p", "", text), h("pre", "", snippet)));

/** @returns {Child} */
export function welcome() {
  const url = registryURL.slice(0, -1);
  return h("div", "welcome stack",
    h("h1", "", "No subjects yet"),
    h("p", "muted", "A subject holds the versions of one schema, and appears with the first. If you expected some, check what your user may read."),
    h("div", "row", h("a", { class: "button primary", href: "new" }, "Write a first schema here")),
    way("From a producer", "Point any Confluent serializer here. It registers its schema with the first record.", `schema.registry.url=${url}`),
    way("From a terminal", "Any HTTP client will do.", `curl ${url}/subjects/greetings-value/versions \\\n  --json '{"schema": "\\"string\\""}'`),
    way("From another registry", "Copy all of its subjects, with their ids.", `registry migrate --from http://old-registry:8081 --url ${url}`));
}
