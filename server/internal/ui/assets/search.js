// The list of subjects, and search.

import { link, param } from "./address.js";
import { get } from "./api.js";
import { h } from "./dom.js";
import { formatName } from "./formats.js";
import { badge, card, nothing, subjectLink, table, tags, time } from "./parts.js";
import { later } from "./slot.js";
import { welcome } from "./welcome.js";

const pageSize = 50;
const mostContexts = 20;

const sections = [
  { name: "id", title: "By id", by: ["id"], none: "No version has this id." },
  { name: "subject", title: "By name", by: ["subject"], none: "No subject has this in its name." },
  { name: "field", title: "By field or tag", by: ["field", "tag"], none: "No latest version has such a field or tag." },
];

/**
 * Finds a page of hits and, to learn whether another page follows, one more.
 * That may take several requests.
 * @param {string} query @param {string[]} by @param {(hits: Hit[], reached: string) => void} [progress] @returns {Promise<Hit[]>}
 */
async function find(query, by, progress) {
  /** @type {Hit[]} */
  const hits = [];
  for (let after = param("after"); ;) {
    /** @type {SearchPage} */
    const part = await get("ext/v1/search", { query, by, after, deleted: param("deleted"), limit: pageSize + 1 - hits.length });
    hits.push(...part.hits);
    if (!part.more || hits.length > pageSize) return hits;
    progress?.(hits, part.cursor);
    after = part.cursor;
  }
}

/** @param {Hit} hit @returns {Child[]} */
function row(hit) {
  return [
    [
      subjectLink(hit.subject, hit.version), " ", hit.deleted && badge("bad", "soft-deleted"),
      hit.fields?.map((name) => [badge("plain", name), " "]), tags(hit.tags),
    ],
    formatName(hit.schemaType), hit.version, hit.id, h("span", "muted", time(hit.time)),
  ];
}

/** @param {Hit[]} hits @param {Query} first the address of the first page @returns {Child} */
function hitList(hits, first) {
  const pages = [
    param("after") !== null && h("a", { href: link("./", first) }, "First page"),
    hits.length > pageSize && h("a", { rel: "next", href: link("./", { ...first, after: hits[pageSize - 1].subject }) }, "Next page"),
  ];
  return [
    table("hits", ["Subject", "Format", "Version", "Id", "Registered"], hits.slice(0, pageSize).map(row)),
    pages.some(Boolean) && h("footer", "row", pages),
  ];
}

/** Each section fills in on its own, so names never wait for fields. @param {string} q @param {typeof sections[0]} section @returns {HTMLElement} */
function results(q, { name, title, by, none }) {
  const first = { q, in: name, deleted: param("deleted") };
  return card(title, null, later(async ({ progress }) => {
    progress(nothing("Searching…"));
    const hits = await find(q, by, (sofar, reached) =>
      progress(h("div", "", hitList(sofar, first), h("footer", "muted", `Still searching, now after ${reached}…`))));
    return h("div", "", !hits.length && nothing(none), hitList(hits, first));
  }));
}

/** @returns {HTMLElement} */
function deletedToggle() {
  const shown = param("deleted") !== null;
  return h("a", { class: "small", href: link("./", { q: param("q"), in: param("in"), deleted: shown ? null : true }) }, `${shown ? "Hide" : "Show"} soft-deleted`);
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
  /** @type {[Hit[], string[], string[]]} */
  const [hits, contexts, anySubject] = await Promise.all([
    find("", ["subject"]), get("contexts", { limit: mostContexts + 2 }), get("subjects", { deleted: true, limit: 1 }),
  ]);
  if (!anySubject.length) return welcome();
  return [
    h("div", "row spread", h("h1", "", "Subjects"), h("div", "row loose", deletedToggle(), h("a", { class: "button primary", href: "new" }, "New subject"))),
    contextLinks(contexts),
    h("div", "card", !hits.length && nothing("There is no live subject here."), hitList(hits, { deleted: param("deleted") })),
  ];
}

/** @returns {Promise<Child> | Child} */
export function searchView() {
  const q = param("q")?.trim(), only = sections.find(({ name }) => name === param("in"));
  if (!q) return subjectList();
  const mayBeID = /^(\d+|[\da-f-]{32,36})$/i.test(q);
  const shown = only ? [only] : sections.filter(({ name }) => name !== "id" || mayBeID);
  return [h("div", "row spread", h("h1", "", `Search for “${q}”`), deletedToggle()), shown.map((section) => results(q, section))];
}
