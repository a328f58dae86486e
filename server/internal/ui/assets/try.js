// Trying a change to a subject, from one of its versions or from a refused attempt.

import { link, param } from "./address.js";
import { extPath, get } from "./api.js";
import { isJSON } from "./code.js";
import { h } from "./dom.js";
import { empty, notice, time } from "./parts.js";
import { refusedAttempts } from "./refusals.js";
import { sensitiveNames } from "./sensitive.js";
import { later } from "./slot.js";
import { Workbench } from "./workbench.js";

/** The editor has the stored text, which lacks what only a source file holds. @param {string} subject @param {Schema} schema @returns {Promise<Child>} */
async function sourceNotice(subject, { version, schema }) {
  /** @type {Original} */
  const { kept, text, path = "the author's file", language } = await get(extPath(subject, "source"), { version });
  const holdsMore = kept && (Boolean(language) || (!isJSON(text) && text.trim() !== schema.trim()));
  return holdsMore && notice("plain", `This is the stored text, and not ${path}.`,
    "A version that you register here lacks that file's comments and layout. To keep them, edit the file and use ", h("code", "", "registry register"), ".");
}

/** @param {SubjectPage} page @returns {Promise<Child>} */
export async function tryTab({ subject, schema, settings }) {
  const asked = param("attempt");
  const attempt = asked === null ? undefined : (await refusedAttempts(subject)).find(({ id }) => id === asked);
  const seen = settings.latestVersion ?? 0;
  const job = { subject: () => subject, mayWrite: settings.permissions.includes("write") };
  if (attempt) {
    const sensitive = sensitiveNames(settings, attempt.metadata);
    return [
      notice("plain", "A refused attempt.", `This is all that ${attempt.actor} sent, last on `, time(attempt.time), "."),
      new Workbench({ ...job, key: `attempt ${attempt.id}`, start: attempt, base: { seen }, sensitive }).element,
    ];
  }
  const gone = asked !== null && notice("warn", "That attempt is no longer kept.", schema && `This is version ${schema.version}.`);
  if (!schema) return [gone, empty("There is no version to start from", h("a", { href: link("new", { name: subject }) }, "Write a schema for this subject"), ".")];
  // A version's metadata and rules are left out, since a new version inherits them.
  const start = { schemaType: schema.schemaType, schema: schema.schema, references: schema.references };
  // A subject has one draft, so that it is found again whichever version is the latest by then.
  const bench = new Workbench({ ...job, key: `subject ${settings.subject}`, start, base: { seen, from: schema.version } });
  return [gone, bench.element, job.mayWrite && later(() => sourceNotice(subject, schema))];
}
