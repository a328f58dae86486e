// Trying a change to a subject, from one of its versions or from a refused attempt.

import { link, param } from "./address.js";
import { h } from "./dom.js";
import { empty, notice } from "./parts.js";
import { contentOf, refusedAttempts } from "./refusals.js";
import { Workbench } from "./workbench.js";

/** @param {SubjectPage} page @returns {Promise<Child>} */
export async function tryTab({ subject, schema, settings }) {
  const asked = param("attempt");
  const attempt = asked === null ? undefined : (await refusedAttempts(subject)).find(({ firstTime }) => firstTime === asked);
  // A version's metadata and rules are left out, since a new version inherits them.
  const start = attempt ? contentOf(attempt) : schema && { schemaType: schema.schemaType, schema: schema.schema, references: schema.references };
  if (!start) return empty("There is no version to start from", h("a", { href: link("new", { name: subject }) }, "Write a schema for this subject"), ".");
  const barred = settings.permissions.includes("write") ? undefined : "You may check changes to this subject, but not register them.";
  return [
    asked !== null && !attempt && notice("warn", "That attempt is no longer kept.", `This is version ${schema?.version}.`),
    new Workbench({ key: `${attempt ? asked : schema?.version} ${subject}`, start, subject: () => subject, barred }).element,
  ];
}
