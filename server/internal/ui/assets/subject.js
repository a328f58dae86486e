// The frame around every view of one subject: its name, versions and tabs.

import { ask, button, failure } from "./actions.js";
import { link, param, viewName } from "./address.js";
import { codes, extPath, get, subjectPath, tolerating } from "./api.js";
import { isReadOnly } from "./configure.js";
import { h } from "./dom.js";
import { formatName } from "./formats.js";
import { badge, notice, subjectLink, subjectName, time } from "./parts.js";
import { removeWithCare } from "./removal.js";
import { tabLinks, tabOf } from "./tabs.js";

/** How many versions are linked on each side of the one shown. */
const nearbyVersions = 6;

/** @param {string} subject @returns {Promise<SubjectPage>} */
async function load(subject) {
  /** @type {Promise<number[]>} */
  const listed = get(subjectPath(subject, "/versions"), { deleted: true, deletedAsNegative: true });
  /** @type {[number[] | undefined, Settings]} */
  const [signed = [], settings] = await Promise.all([listed.catch(tolerating(codes.subjectNotFound)), get(extPath(subject, "settings"))]);
  const versions = signed.map((n) => ({ number: Math.abs(n), deleted: n < 0 }));
  const asked = param("version") ?? "latest";
  // Only a listed version is fetched, since a missing one would be looked for in other contexts.
  const shown = asked === "latest" ? versions.findLast((v) => !v.deleted) ?? versions.at(-1) : versions.find((v) => String(v.number) === asked);
  /** @type {Schema | undefined} */
  const schema = shown && await get(subjectPath(subject, `/versions/${shown.number}`), { deleted: true });
  return { subject, versions, settings, schema };
}

/** @param {string} view @param {SubjectPage} page @returns {HTMLElement} */
function versionLinks(view, { subject, versions, schema }) {
  const at = schema ? versions.findIndex((v) => v.number === schema.version) : versions.length;
  return h("nav", { class: "row chips", "aria-label": "Versions" }, h("span", "muted small", "Version"), versions.map(({ number, deleted }, i) => {
    const distance = Math.abs(i - at);
    if (distance > nearbyVersions && i > 0 && i < versions.length - 1) return distance === nearbyVersions + 1 && h("span", "muted", "…");
    const href = link(view, { subject, version: number, as: param("as"), table: param("table") });
    return h("a", { href, "aria-current": i === at && "true", class: deleted && "deleted", title: deleted && "Soft-deleted" }, number);
  }));
}

/** @param {string} subject @param {Schema} schema @returns {Promise<void>} */
async function softDelete(subject, { version, subject: holder }) {
  const consequences = "Consumers can still fetch it by id, but it is no longer found by a lookup or checked against. The history can undo this.";
  const limits = "If it has known users, you are asked again. The registry knows only declared consumers, recent clients and scanned topics.";
  const question = [h("p", "", consequences), h("p", "muted small", limits)];
  if (!await ask(`Soft-delete version ${version} of ${holder}?`, question, "Soft-delete")) return;
  if (await removeWithCare("DELETE", subjectPath(subject, `/versions/${version}`), "Soft-delete")) {
    location.assign(link(viewName(), { subject, version }));
  }
}

/** @param {string} view @param {SubjectPage} page @returns {HTMLElement} */
function heading(view, page) {
  const { subject, versions, schema, settings: { subject: target, config, mode, permissions } } = page;
  const superseded = schema && versions.some((v) => !v.deleted && v.number > schema.version);
  const mayDelete = permissions.includes("delete") && !isReadOnly(page.settings);
  return h("header", "stack tight",
    h("div", "row", h("h1", "", subjectName(target)),
      schema && badge("plain", formatName(schema.schemaType)), badge("plain", config.value.compatibilityLevel),
      mode.value !== "READWRITE" && badge("warn", mode.value),
      schema?.deleted ? badge("bad", "soft-deleted") : superseded && badge("warn", "not the latest")),
    versions.length > 0 && h("div", "row spread",
      h("div", "row", versionLinks(view, page), schema && h("span", "muted small", `Id ${schema.id}, registered `, time(schema.ts))),
      schema && !schema.deleted && mayDelete && button("Delete version", "compact danger", () => softDelete(subject, schema))),
    target !== subject && notice("plain", subject, "is another name of ", subjectLink(target), ", which is shown here."));
}

/** @param {string} subject @returns {Promise<Child>} */
export async function subjectView(subject) {
  const tab = tabOf(viewName());
  const page = await load(subject);
  return [
    heading(tab.view, page),
    tabLinks(subject, tab),
    await Promise.resolve(tab.render(page)).catch((error) => failure(error, () => location.reload())),
  ];
}
