// The lakehouse table of a version.

import { get, here, link, subjectPath } from "./api.js";
import { indentJSON, source } from "./code.js";
import { badge, card, h, notice, table } from "./dom.js";

const forms = [["spark-sql", "Spark SQL"], ["trino-sql", "Trino SQL"], ["iceberg", "Iceberg"], ["delta", "Delta"]];

/** @param {Tone} tone @param {TableFinding} finding @returns {HTMLElement} */
const findingNotice = (tone, { version, message, advice }) => notice(tone, `Version ${version}:`, message, " ", advice);

/** @param {SubjectPage} page @returns {Promise<Child>} */
export async function tableTab({ subject, schema: { version } }) {
  const as = here.get("as") ?? forms[0][0];
  /** @type {Table} */
  const { format, columns, text, findings, warnings, notes } = await get(`ext/v1/${subjectPath(subject, "/table")}`, { version, as });
  const choice = h("nav", { class: "row versions", "aria-label": "Form" }, forms.map(([name, label]) =>
    h("a", { href: link("table", { subject, version, as: name }), "aria-current": name === as }, label)));
  return [
    findings.map((finding) => findingNotice("bad", finding)),
    warnings.map((warning) => findingNotice("warn", warning)),
    h("div", "columns",
      columns.length > 0 && card("Columns", format, table(["Column", "Type", "Id"], columns.map((column) => [
        h("code", "name", "\u00a0\u00a0".repeat(column.depth), column.name),
        [h("code", "", column.type), " ", !column.required && badge("plain", "optional")], column.id,
      ]))),
      card("Definition", choice, text && source(text.startsWith("{") ? indentJSON(text) : text.trimEnd()), notes?.map((note) => h("p", "padded muted small", note)))),
  ];
}
