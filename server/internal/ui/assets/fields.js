// A schema as one table for each of its records.

import { extPath, get } from "./api.js";
import { h } from "./dom.js";
import { badge, card, notice, nothing, table, tags } from "./parts.js";

/** @param {number} index @param {Child} label @returns {HTMLElement} */
const recordLink = (index, label) => h("a", { href: `#record-${index}` }, label);

/** @param {string} label @param {Members} members @param {RecordType[]} all @param {Child} [mark] @returns {Child} */
function typeOf(label, { records = [], symbols, moreSymbols }, all, mark) {
  const type = h("code", "", label);
  return [
    records.length === 1 ? recordLink(records[0], type) : type, " ", mark,
    records.length > 1 && h("div", "small", records.map((index, i) => [i > 0 && ", ", recordLink(index, all[index].name)])),
    symbols && h("div", "muted small", symbols.join(", "), moreSymbols && ` and ${moreSymbols} more`),
  ];
}

/** @param {Field} field @param {RecordType[]} all @returns {Child[]} */
function row(field, all) {
  return [
    [h("code", "name", field.name), field.number && h("code", "muted", ` = ${field.number}`)],
    typeOf(field.type, field, all, field.optional && badge("plain", "optional")),
    field.default && h("code", "", field.default),
    [tags(field.tags), field.doc, field.aliases && h("div", "muted small", `Also known as ${field.aliases.join(", ")}`)],
  ];
}

/** @param {RecordType} record @param {number} index @param {RecordType[]} all @returns {HTMLElement} */
function recordCard({ name, doc, tags: tagged, imported, fields }, index, all) {
  const section = card([name, " ", tags(tagged)], imported && "From a reference",
    doc && h("p", "doc", doc),
    fields.length ? table("fields", ["Field", "Type", "Default", "Notes"], fields.map((field) => row(field, all))) : nothing("No fields."));
  section.id = `record-${index}`;
  return section;
}

/** @param {VersionPage} page @returns {Promise<Child>} */
export async function fieldsTab({ subject, schema }) {
  /** @type {Fields} */
  const { root, members, records, truncated } = await get(extPath(subject, "fields"), { version: schema.version });
  const rootIsRecord = members.records?.length === 1 && (records[0].name === root || records[0].name.endsWith(`.${root}`));
  return [
    truncated && notice("warn", "There are more fields than this page shows.", "The source has them all."),
    !rootIsRecord && card("Type", null, root ? h("div", "padded", typeOf(root, members, records)) : nothing("This schema defines no message.")),
    records.map((record, index) => (!truncated || record.fields.length > 0) && recordCard(record, index, records)),
  ];
}
