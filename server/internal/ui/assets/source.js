// The text of a version.

import { copyButton } from "./actions.js";
import { readable, source } from "./code.js";
import { h } from "./dom.js";
import { card } from "./parts.js";

/** @param {VersionPage} page @returns {Child} */
export function sourceTab({ schema }) {
  const text = readable(schema);
  return card("Source", [h("span", "", "GUID ", h("code", "", schema.guid)), copyButton(text)], source(text));
}
