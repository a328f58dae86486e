// The lakehouse table of a version.

import { copyButton } from "./actions.js";
import { link, param } from "./address.js";
import { extPath, get } from "./api.js";
import { readable, source } from "./code.js";
import { h } from "./dom.js";
import { badge, card, empty, notice, table } from "./parts.js";

const forms = [["spark-sql", "Spark SQL"], ["trino-sql", "Trino SQL"], ["iceberg", "Iceberg"], ["delta", "Delta"]];

/** @param {Tone} tone @param {TableFinding} finding @returns {HTMLElement} */
const findingNotice = (tone, { version, message, advice }) => notice(tone, `Version ${version}:`, message, " ", advice);

/** @param {Table["columns"][0]} column @returns {Child[]} */
const row = ({ id, name, depth, type, required }) => [
  h("code", "name", "\u00a0\u00a0".repeat(depth), name), [h("code", "", type), " ", !required && badge("plain", "optional")], id,
];

/** @param {string} label @param {Child} links @returns {HTMLElement} */
const chips = (label, links) => h("nav", { class: "row chips", "aria-label": label }, h("span", "muted small", label), links);

/** @param {VersionPage} page @returns {Promise<Child>} */
export async function tableTab({ subject, schema: { version } }) {
  const as = param("as") ?? forms[0][0], chosen = param("table");
  /** @type {[Table, TableFormat[]]} */
  const [{ format, columns, text, findings, warnings, notes }, formats] = await Promise.all([
    get(extPath(subject, "table"), { version, as, table: chosen }), get("ext/v1/table-formats"),
  ]);
  /** @param {string} form @returns {string[]} */
  const suiting = (form) => formats.filter((offer) => offer.as.includes(form)).map(({ name }) => name);
  /** @param {string} label @param {boolean} current @param {Query} choice @returns {HTMLElement} */
  const chip = (label, current, choice) => h("a", { href: link("table", { subject, version, ...choice }), "aria-current": current && "true" }, label);
  const definition = readable({ schema: text });
  return [
    h("div", "stack tight",
      chips("As", forms.map(([form, label]) => chip(label, form === as, { as: form, table: suiting(form).find((name) => name === chosen) }))),
      chips("Table format", suiting(as).map((name) => chip(name, name === format, { as, table: name })))),
    findings.map((finding) => findingNotice("bad", finding)),
    warnings.map((warning) => findingNotice("warn", warning)),
    text ? h("div", "columns",
      card("Columns", format, table("table-columns", ["Column", "Type", "Id"], columns.map(row))),
      card("Definition", copyButton(definition), source(definition), notes?.map((note) => h("footer", "muted small", note))))
      : empty("No table", `Version ${version} cannot be written in this form.`),
  ];
}
