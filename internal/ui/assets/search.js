// The list of subjects, search, and the welcome of an empty registry.

import { get, here, link, registryURL } from "./api.js";
import { formatNames } from "./code.js";
import { badge, card, failure, fill, h, nothing, table, tags, time } from "./dom.js";

const pageSize = 50;

const sections = [
  { name: "id", title: "Versions with this id", by: ["id"] },
  { name: "subject", title: "By name", by: ["subject"] },
  { name: "field", title: "By field or tag", by: ["field", "tag"] },
];

/**
 * Fills one page, which may take several requests.
 * @param {string} query @param {string[]} by @param {(page: SearchPage) => void} [progress] @returns {Promise<SearchPage>}
 */
async function findPage(query, by, progress) {
  /** @type {Hit[]} */
  const hits = [];
  for (let after = here.get("after"); ;) {
    /** @type {SearchPage} */
    const part = await get("ext/v1/search", { query, by, after, limit: pageSize - hits.length });
    hits.push(...part.hits);
    if (!part.more || hits.length === pageSize) return { ...part, hits };
    progress?.({ ...part, hits, more: false });
    after = part.cursor;
  }
}

/** @param {SearchPage} page @param {Query} next the address of the next page, but for its cursor @returns {Child} */
function hitList(page, next) {
  return [
    table(["Subject", "Format", "Version", "Id", "Registered"], page.hits.map((hit) => [
      [
        h("a", { class: "name", href: link("fields", { subject: hit.subject, version: hit.version }) }, hit.subject), " ",
        hit.deleted && badge("bad", "soft-deleted"), hit.fields?.map((name) => [badge("plain", name), " "]), tags(hit.tags),
      ],
      formatNames[hit.schemaType] ?? hit.schemaType, hit.version, hit.id, h("span", "muted", time(hit.time)),
    ])),
    page.more && h("p", "padded", h("a", { rel: "next", href: link("./", { ...next, after: page.cursor }) }, "Next page")),
  ];
}

/** Each section fills in on its own, so names never wait for fields. @param {string} q @param {typeof sections[0]} section @returns {HTMLElement} */
function results(q, { name, title, by }) {
  const body = h("div", { "aria-live": "polite", "aria-busy": true }, nothing("Searching…"));
  /** @param {SearchPage} page @param {Child} otherwise @returns {void} */
  const show = (page, otherwise) => fill(body, page.hits.length ? hitList(page, { q, in: name }) : nothing(otherwise));
  findPage(q, by, (page) => show(page, "Searching…"))
    .then((page) => show(page, "Nothing found."), (error) => fill(body, failure(error)))
    .finally(() => body.removeAttribute("aria-busy"));
  return card(title, null, body);
}

/** @returns {Child} */
function welcome() {
  return h("div", "welcome stack",
    h("h1", "", "No subjects yet"),
    h("p", "muted", "Nothing that you may read is registered. A subject appears with its first schema."),
    card("From a producer", null, h("div", "padded stack tight",
      h("p", "", "Point any Confluent serializer here. It registers its schema with the first record."),
      h("pre", "", `schema.registry.url=${registryURL.slice(0, -1)}`))),
    card("From a terminal", null, h("div", "padded",
      h("pre", "", `curl ${registryURL}subjects/greetings-value/versions \\\n  --json '{"schema": "\\"string\\""}'`))),
    h("div", "row", h("a", { class: "button primary", href: "new" }, "Write a first schema here")));
}

/** @returns {Promise<Child>} */
export async function searchView() {
  const q = here.get("q")?.trim();
  if (q) {
    const mayBeID = /^(\d+|[\da-f-]{32,36})$/i.test(q);
    const shown = sections.filter(({ name }) => (here.has("in") ? name === here.get("in") : name !== "id" || mayBeID));
    return [h("h1", "", `Search for “${q}”`), shown.map((section) => results(q, section))];
  }
  const page = await findPage("", ["subject"]);
  if (!page.hits.length && !here.has("after")) return welcome();
  return [
    h("div", "row spread", h("h1", "", "Subjects"), h("a", { class: "button", href: "new" }, "New subject")),
    h("div", "card", hitList(page, {})),
  ];
}
