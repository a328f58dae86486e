// A schema as one table for each of its records.

import { get, subjectPath } from "./api.js";
import { badge, card, h, nothing, notice, table, tags } from "./dom.js";

/** @param {Field} field @returns {Child[]} */
function row(field) {
  const type = h("code", "", field.type);
  return [
    [h("code", "name", field.name), field.number && h("code", "muted", ` = ${field.number}`)].filter(Boolean),
    [
      field.records ? h("a", { href: `#record-${field.records[0]}` }, type) : type, " ", field.optional && badge("plain", "optional"),
      field.symbols && h("div", "muted small", field.symbols.join(", ")),
    ],
    field.default && h("code", "", field.default),
    [tags(field.tags), field.doc, field.aliases && h("div", "muted small", `Also known as ${field.aliases.join(", ")}`)],
  ];
}

/** @param {SubjectPage} page @returns {Promise<Child>} */
export async function fieldsTab({ subject, schema }) {
  /** @type {Fields} */
  const { root, records, truncated } = await get(`ext/v1/${subjectPath(subject, "/fields")}`, { version: schema.version });
  if (!records.length) return h("div", "card", nothing("This schema has no fields. ", root && ["Its type is ", h("code", "", root), "."]));
  return [
    records.map((record, i) => {
      const section = card([record.name, " ", tags(record.tags)], record.doc,
        record.fields.length ? h("div", "fields", table(["Field", "Type", "Default", "Notes"], record.fields.map(row))) : nothing("No fields."));
      section.id = `record-${i}`;
      return section;
    }),
    truncated && notice("warn", "There are more fields than this page shows.", "The source has them all."),
  ];
}
