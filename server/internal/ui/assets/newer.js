// What to do when the latest version changes under an edit.

import { button } from "./actions.js";
import { codes, get, subjectPath, tolerating } from "./api.js";
import { readable } from "./code.js";
import { h } from "./dom.js";
import { Merge } from "./merge.js";
import { badge } from "./parts.js";
import { sideBySide } from "./sidebyside.js";

/** @import { Draft } from "./drafts.js" */

/** @typedef {{before?: Schema, after?: Schema}} TheirChange the latest version then and now, where there is one */

/** @param {string} subject @param {number} version @returns {Promise<Schema | undefined>} */
async function versionIfKept(subject, version) {
  if (version === 0) return undefined;
  /** @type {Promise<Schema>} */
  const asked = get(subjectPath(subject, `/versions/${version}`), { deleted: true });
  return asked.catch(tolerating(codes.versionNotFound)).catch(tolerating(codes.subjectNotFound));
}

/** @param {string} subject @param {number} seen @param {number} latest @returns {Promise<TheirChange>} */
export async function theirChange(subject, seen, latest) {
  const [before, after] = await Promise.all([versionIfKept(subject, seen), versionIfKept(subject, latest)]);
  return { before, after };
}

/** @param {Schema} [schema] @returns {string} */
const textOf = (schema) => (schema ? readable(schema) : "");

/** Lays their change over a draft. @param {Draft} draft @param {TheirChange} change @returns {{draft: Draft, conflicts: string[]}} */
export function withTheirChange(draft, { before, after }) {
  const merge = new Merge();
  const schemaType = String(merge.value({ base: before?.schemaType, mine: draft.schemaType, theirs: after?.schemaType }, ["the format"]));
  const schema = merge.text({ base: textOf(before), mine: draft.schema, theirs: textOf(after) });
  const sides = { base: before?.references ?? [], mine: draft.references, theirs: after?.references ?? [] };
  const references = /** @type {Reference[]} */ (merge.value(sides, ["references"]));
  // Metadata or rules that the draft states replace theirs, while it inherits those that it leaves empty.
  for (const part of /** @type {const} */ (["metadata", "ruleSet"])) {
    if (draft[part].trim() && JSON.stringify(before?.[part]) !== JSON.stringify(after?.[part])) merge.conflicts.push(part);
  }
  return { draft: { ...draft, schemaType, schema, references }, conflicts: merge.conflicts };
}

/** @param {TheirChange} change @param {{take: () => void, keep: () => void}} choices @returns {HTMLElement} */
export function newerCard({ before, after }, { take, keep }) {
  const added = after && after.version > (before?.version ?? 0);
  const remaining = after ? `The latest is now version ${after.version}.` : "No version is left.";
  return h("article", "card remark newer padded stack tight tone-warn",
    h("div", "row", badge("warn", "changed meanwhile")),
    h("h3", "", added ? `Version ${after.version} was registered while you were editing.` : `The version that you saw was deleted. ${remaining}`),
    after && [
      h("p", "", "Your text lacks this change, so registering it as it is would take the change back."),
      textOf(before) === textOf(after)
        ? h("p", "muted small", "The text is the same. The references, metadata or rules differ.")
        : sideBySide(textOf(before), textOf(after), 0),
    ],
    h("div", "row", after && button("Take their change", "primary", take), button("Keep mine as it is", "", keep)));
}
