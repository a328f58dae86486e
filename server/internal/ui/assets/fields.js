// A schema as one table for each of its records and enums.

import { extPath, get } from "./api.js";
import { h } from "./dom.js";
import { badge, card, notice, nothing, table, tags } from "./parts.js";

/** The cards that a browser lays out at once. It passes over the others until they come into sight. */
const eagerCards = 10;

/** @param {number} index @param {Child} label @returns {HTMLElement} */
const recordLink = (index, label) => h("a", { href: `#record-${index}` }, label);

/** @param {string} label @param {Members} members @param {RecordType[]} all @param {Child} [mark] @returns {Child} */
function typeOf(label, { records = [], symbols, moreSymbols }, all, mark) {
  const type = h("code", "", label);
  return [
    records.length === 1 ? recordLink(records[0], type) : type, mark && [" ", mark],
    records.length > 1 && h("div", "small", records.map((index, i) => [i > 0 && ", ", recordLink(index, all[index].name)])),
    symbols && h("div", "muted small", symbols.join(", "), moreSymbols && ` and ${moreSymbols} more`),
  ];
}

/** Bounds, options, reservations and properties. @param {Attribute[]} [attributes] @returns {Child} */
const attributeList = (attributes) => attributes && h("div", "muted small", attributes.map(({ name, value }) => (value ? `${name}: ${value}` : name)).join(" · "));

/** @param {{name: string, number?: number}} member @returns {Child} */
const numberedName = ({ name, number }) => [h("code", "name", name), number !== undefined && h("code", "muted", ` = ${number}`)];

/** @param {Field} field @param {RecordType[]} all @returns {Child[]} */
function row(field, all) {
  const mark = field.oneof ? badge("plain", `one of ${field.oneof}`) : field.optional && badge("plain", "optional");
  return [
    numberedName(field),
    typeOf(field.type, field, all, mark),
    field.default && h("code", "", field.default),
    [tags(field.tags), field.doc, field.aliases && h("div", "muted small", `Also known as ${field.aliases.join(", ")}`), attributeList(field.attributes)],
  ];
}

/** @param {Documented} type @returns {Child} */
const preamble = ({ doc, attributes }) => (doc || attributes) && h("div", "doc", doc, attributeList(attributes));

/** @param {RecordType} record @param {number} index @param {RecordType[]} all @returns {HTMLElement} */
function recordCard(record, index, all) {
  const { name, tags: tagged, imported, fields } = record;
  const section = card([name, " ", tags(tagged)], imported && "From a reference",
    preamble(record),
    fields.length ? table("fields", ["Field", "Type", "Default", "Notes"], fields.map((field) => row(field, all))) : nothing("No fields."));
  section.id = `record-${index}`;
  return section;
}

/** @param {EnumType} type @returns {HTMLElement} */
function enumCard(type) {
  const rows = type.values.map((value) => [numberedName(value), [tags(value.tags), value.doc, attributeList(value.attributes)]]);
  return card([type.name, " ", tags(type.tags)], "Enum", preamble(type), table("symbols", ["Value", "Notes"], rows));
}

/** @param {VersionPage} page @returns {Promise<Child>} */
export async function fieldsTab({ subject, schema }) {
  /** @type {Fields} */
  const { root, members, records, enums = [], attributes, truncated } = await get(extPath(subject, "fields"), { version: schema.version });
  const rootIsRecord = members.records?.length === 1 && (records[0].name === root || records[0].name.endsWith(`.${root}`));
  const cards = [
    ...records.flatMap((record, index) => (truncated && record.fields.length === 0 ? [] : [recordCard(record, index, records)])),
    ...enums.map(enumCard),
  ];
  for (const section of cards.slice(eagerCards)) section.classList.add("deferred");
  return [
    truncated && notice("warn", "Some fields are not shown.", "The schema is too large to list in full, or invalid. The source has all of it."),
    !rootIsRecord && card("Type", null, root ? h("div", "padded", typeOf(root, members, records)) : nothing("This schema defines no message.")),
    cards,
    attributes && card("The schema as a whole", null, h("div", "padded", attributeList(attributes))),
  ];
}
