// The frame around every view of one subject: its name, versions and tabs.

import { ApiError, call, get, here, link, subjectPath } from "./api.js";
import { formatNames, readable, source } from "./code.js";
import { diffTab } from "./diff.js";
import { ask, badge, button, card, failure, h, notice, time } from "./dom.js";
import { fieldsTab } from "./fields.js";
import { graphTab } from "./graph.js";
import { changeList, refusalList } from "./history.js";
import { settingsTab } from "./settings.js";
import { tableTab } from "./table.js";
import { tryTab } from "./try.js";

/** How many versions are linked on each side of the one shown. */
const nearbyVersions = 6;

/** @type {{view: string, label: string, render: (page: SubjectPage) => Promise<Child> | Child}[]} */
const tabs = [
  { view: "fields", label: "Fields", render: fieldsTab },
  { view: "source", label: "Source", render: ({ schema }) => card("Source", `GUID ${schema.guid}`, source(readable(schema))) },
  { view: "diff", label: "Compare", render: diffTab },
  { view: "settings", label: "Settings and contract", render: settingsTab },
  { view: "table", label: "Table", render: tableTab },
  { view: "references", label: "References", render: graphTab },
  { view: "history", label: "History", render: ({ subject }) => changeList(subject) },
  { view: "refusals", label: "Refused", render: ({ subject }) => refusalList(subject) },
  { view: "try", label: "Try a change", render: tryTab },
];

/** Soft-deleted versions come as negative numbers. @param {string} subject @returns {Promise<SubjectPage>} */
async function load(subject) {
  /** @type {[number[], Settings]} */
  const [versions, settings] = await Promise.all([
    get(subjectPath(subject, "/versions"), { deleted: true, deletedAsNegative: true }),
    get(`ext/v1/${subjectPath(subject, "/settings")}`),
  ]);
  const version = here.get("version") ?? Math.abs(versions.findLast((n) => n > 0) ?? versions[versions.length - 1]);
  /** @type {Schema} */
  const schema = await get(subjectPath(subject, `/versions/${encodeURIComponent(version)}`), { deleted: true });
  return { subject, versions, settings, schema };
}

/** @param {string} view @param {SubjectPage} page @returns {HTMLElement} */
function versionLinks(view, { subject, versions, schema }) {
  const at = versions.findIndex((n) => Math.abs(n) === schema.version);
  return h("nav", { class: "row versions", "aria-label": "Versions" }, h("span", "muted small", "Version\u00a0"), versions.map((n, i) => {
    const version = Math.abs(n), distance = Math.abs(i - at);
    if (distance > nearbyVersions && i > 0 && i < versions.length - 1) return distance === nearbyVersions + 1 && h("span", "muted", "…");
    const attributes = { href: link(view, { subject, version }), "aria-current": i === at, class: n < 0 && "deleted", title: n < 0 && "Soft-deleted" };
    return h("a", attributes, version);
  }));
}

/** @param {SubjectPage} page @returns {Promise<void>} */
async function softDelete({ subject, schema }) {
  const consequences = "Consumers can still fetch it by id, but it is no longer found by a lookup or checked against. The history can undo this.";
  if (await ask(`Soft-delete version ${schema.version} of ${subject}?`, h("p", "", consequences), "Soft-delete")) {
    await call("DELETE", subjectPath(subject, `/versions/${schema.version}`));
    location.reload();
  }
}

/** @param {string} view @param {SubjectPage} page @returns {HTMLElement} */
function heading(view, page) {
  const { schema, settings } = page;
  return h("header", "stack tight",
    h("div", "row spread",
      h("div", "row", h("h1", "", schema.subject),
        badge("plain", formatNames[schema.schemaType] ?? schema.schemaType), badge("plain", settings.config.value.compatibilityLevel),
        settings.mode.value !== "READWRITE" && badge("warn", settings.mode.value), schema.deleted && badge("bad", "soft-deleted")),
      !schema.deleted && settings.permissions.includes("delete") && button("Delete version", "danger", () => softDelete(page))),
    h("div", "row", versionLinks(view, page), h("span", "muted small", `Id ${schema.id}, registered `, time(schema.ts))));
}

/** A subject without versions can still have a history and refusals. @param {string} subject @returns {Promise<Child>} */
async function absent(subject) {
  return [
    h("h1", "", subject),
    notice("plain", "This subject has no versions.", h("a", { href: link("new", { name: subject }) }, "Write its first schema.")),
    h("h2", "", "History"), await changeList(subject), h("h2", "", "Refused"), await refusalList(subject),
  ];
}

/** @param {string} view @param {string} subject @returns {Promise<Child>} */
export async function subjectView(view, subject) {
  const tab = tabs.find((t) => t.view === view) ?? tabs[0];
  const page = await load(subject).catch((error) => {
    if (!(error instanceof ApiError && error.code === 40401)) throw error;
  });
  if (!page) return absent(subject);
  return [
    heading(tab.view, page),
    h("nav", { class: "tabs", "aria-label": "Views of the subject" }, tabs.map((t) =>
      h("a", { href: link(t.view, { subject, version: here.get("version") }), "aria-current": t === tab && "page" }, t.label))),
    await Promise.resolve(tab.render(page)).catch(failure),
  ];
}
