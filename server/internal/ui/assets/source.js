// The text of a version: as its author wrote it, or as the registry serves it.

import { copyButton } from "./actions.js";
import { link, param } from "./address.js";
import { extPath, get } from "./api.js";
import { readable, source } from "./code.js";
import { h } from "./dom.js";
import { badge, card } from "./parts.js";

/** A file keeps its layout, but not its editor's line endings. @param {string} text @returns {HTMLElement} */
const fileText = (text) => source(text.replace(/\r\n?/g, "\n").trimEnd());

/** @param {VersionPage} page @returns {Promise<Child>} */
export async function sourceTab({ subject, schema }) {
  const { version } = schema;
  /** @type {Original} */
  const { kept, text, path, language, imports = [] } = await get(extPath(subject, "source"), { version });
  const guid = h("span", "", "GUID ", h("code", "", schema.guid));
  if (kept && param("stored") === null) {
    const toStored = h("a", { href: link("source", { subject, version, stored: true }) }, "Show the stored text");
    return [
      card([path ?? "Source", " ", language && badge("plain", language)], [guid, copyButton(text)], fileText(text),
        h("footer", "muted small", "This is the file as its author wrote it. ", toStored)),
      imports.map((file) => card(file.path, ["Imported", copyButton(file.text)], fileText(file.text))),
    ];
  }
  const stored = readable(schema);
  const toSource = kept ? h("a", { href: link("source", { subject, version }) }, "Show the author's source") : "No author's file was kept with it.";
  return card("Stored text", [guid, copyButton(stored)], source(stored), h("footer", "muted small", "This is what clients get. ", toSource));
}
