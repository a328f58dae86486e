// The list of subjects, and search.

import { link, param } from "./address.js";
import { get } from "./api.js";
import { attention } from "./attention.js";
import { fill, h } from "./dom.js";
import { mayWriteSomewhere } from "./grants.js";
import { find, hitCount, hitPage, hitTable } from "./hits.js";
import { card, counted, nothing } from "./parts.js";
import { later } from "./slot.js";
import { welcome } from "./welcome.js";

/** @import { Findings } from "./hits.js" */

const mostContexts = 20;

const sections = [
  { name: "id", title: "By id", by: ["id"] },
  { name: "subject", title: "By name", by: ["subject"] },
  { name: "field", title: "By field or tag", by: ["field", "tag"] },
];

/** The parameters that widen or narrow a search, with the labels that switch each on and off. */
const switches = {
  exact: ["Whole names only", "Parts of names too"],
  allVersions: ["Search all versions", "Search the latest versions"],
  deleted: ["Show soft-deleted", "Hide soft-deleted"],
};

/** The switches that are on. @returns {Query} */
export const searchSwitches = () => Object.fromEntries(Object.keys(switches).map((name) => [name, param(name)]));

/** @param {keyof typeof switches} name @returns {HTMLElement} */
function switchLink(name) {
  const on = param(name) !== null;
  const query = { q: param("q"), in: param("in"), ...searchSwitches(), [name]: on ? null : true };
  return h("a", { class: "small", href: link("./", query) }, switches[name][on ? 1 : 0]);
}

/** Says what was looked at, and no more than that. @param {string} section @param {Findings} found @returns {string} */
function noHits(section, { searched, gaps }) {
  if (section === "id") return "No version that you may read has this id.";
  if (section === "subject") return `No ${param("deleted") === null ? "live " : ""}subject that you may read has such a name.`;
  const versions = counted(searched - gaps.length, param("allVersions") === null ? "latest version" : "version");
  return `No such field or tag in the ${versions} that could be searched.`;
}

/** Each section fills in on its own, so names never wait for fields. @param {string} q @param {typeof sections[0]} section @returns {HTMLElement} */
function results(q, { name, title, by }) {
  const options = { ...searchSwitches(), allVersions: name === "field" ? param("allVersions") : null };
  const first = { q, in: name, ...options }, noun = options.allVersions ? "version" : "subject";
  const count = h("span", "");
  return card(title, count, later(async ({ progress }) => {
    progress(nothing("Searching…"));
    const found = await find({ query: q, by, ...options }, (sofar, reached) =>
      progress(h("div", "", hitPage(sofar, first), h("footer", "muted", `Still searching, now after ${reached}…`))));
    fill(count, found.hits.length > 0 && hitCount(found, noun));
    return h("div", "", !found.hits.length && nothing(noHits(name, found)), hitPage(found, first));
  }));
}

/** Hits are sorted by name, so the subject that was asked for may be pages away. @param {string} q @returns {HTMLElement} */
function exactName(q) {
  return later(async () => {
    const { hits } = await find({ query: q, by: "subject", exact: true, deleted: param("deleted") });
    return hits.length > 0 && card("With exactly this name", null, hitTable(hits, q));
  });
}

/** @param {string[]} contexts @returns {Child} */
function contextLinks(contexts) {
  const named = contexts.filter((name) => name !== ".");
  return named.length > 0 && h("nav", { class: "row chips", "aria-label": "Contexts" }, h("span", "muted small", "Contexts"),
    named.slice(0, mostContexts).map((name) => h("a", { href: link("./", { q: `:${name}:`, in: "subject" }) }, name)),
    named.length > mostContexts && h("span", "muted small", "Search for “:.name:” to see others."));
}

/** @returns {Promise<Child>} */
async function subjectList() {
  const deleted = param("deleted");
  /** @type {[Findings, string[], string[], boolean]} */
  const [found, contexts, anySubject, mayWrite] = await Promise.all([
    find({ by: "subject", deleted }), get("contexts", { limit: mostContexts + 2 }), get("subjects", { deleted: true, limit: 1 }), mayWriteSomewhere(),
  ]);
  if (!anySubject.length) return welcome(mayWrite);
  return [
    h("div", "row spread",
      h("div", "row", h("h1", "", "Subjects"), h("span", "muted small", hitCount(found, "subject"))),
      h("div", "row loose", switchLink("deleted"), mayWrite && h("a", { class: "button primary", href: "new" }, "New subject"))),
    param("after") === null && deleted === null && attention(),
    contextLinks(contexts),
    h("div", "card", !found.hits.length && nothing("There is no live subject here."), hitPage(found, { deleted })),
  ];
}

/** @returns {Promise<Child> | Child} */
export function searchView() {
  const q = param("q")?.trim(), only = sections.find(({ name }) => name === param("in"));
  if (!q) return subjectList();
  const mayBeID = /^(\d+|[\da-f-]{32,36})$/i.test(q);
  const shown = only ? [only] : sections.filter(({ name }) => name !== "id" || mayBeID);
  return [
    h("div", "row spread", h("h1", "", `Search for “${q}”`), h("div", "row loose", switchLink("exact"), switchLink("allVersions"), switchLink("deleted"))),
    !only && param("exact") === null && exactName(q),
    shown.map((section) => results(q, section)),
  ];
}
