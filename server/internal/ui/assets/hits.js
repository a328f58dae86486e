// Asking for the hits of a search, and listing them.

import { link, param } from "./address.js";
import { get } from "./api.js";
import { h } from "./dom.js";
import { formatName } from "./formats.js";
import { badge, counted, folded, pager, subjectLink, table, time } from "./parts.js";

const pageSize = 50;
const placesShown = 5;
const gapsShown = 5;

/** A search goes on beyond its page to count the hits, up to this many. */
const mostCounted = 1000;

/**
 * @typedef {object} Findings
 * @property {Hit[]} hits
 * @property {Gap[]} gaps
 * @property {number} searched the versions whose fields were looked at
 * @property {boolean} more set if the search has not reached the last subject
 */

/** A search may take several requests. @param {Query} query @param {(sofar: Findings, reached: string) => void} [progress] @returns {Promise<Findings>} */
export async function find(query, progress) {
  /** @type {Findings} */
  const found = { hits: [], gaps: [], searched: 0, more: true };
  /** @type {Query} */
  let cursor = { after: param("after"), afterVersion: param("afterVersion") };
  for (;;) {
    /** @type {SearchPage} */
    const part = await get("ext/v1/search", { ...query, ...cursor, limit: mostCounted - found.hits.length });
    found.hits.push(...part.hits);
    found.gaps.push(...part.gaps ?? []);
    found.searched += part.searched;
    found.more = part.more;
    if (!part.more || found.hits.length >= mostCounted) return found;
    progress?.(found, part.cursor);
    cursor = { after: part.cursor, afterVersion: part.cursorVersion };
  }
}

/** How many hits the earlier pages had. @returns {number} */
const skipped = () => Number(param("skipped"));

/** @param {Findings} found @param {string} noun what a hit is @returns {string} */
export function hitCount({ hits, more }, noun) {
  const total = `${more ? "At least " : ""}${counted(skipped() + hits.length, noun)}`;
  const paged = hits.length > pageSize || (skipped() > 0 && hits.length > 0);
  return paged ? `${total}, ${skipped() + 1} to ${skipped() + Math.min(hits.length, pageSize)} here` : total;
}

/** @param {Match} match @param {string} text in lower case @returns {boolean} */
const isExact = ({ field, tags = [] }, text) => [field, ...tags].some((name) => name?.toLowerCase() === text);

/** @param {Match} match @returns {Child} */
function place({ path, tags = [], unresolved }) {
  const note = unresolved && " (in the metadata, but no such field)";
  return [h("span", "place", badge("plain", [path || "(root)", note]), tags.map((name) => badge("tag", name))), " "];
}

/** The places with the whole name come first. @param {Match[]} matches @param {string} text @returns {Child} */
function places(matches, text) {
  const sorted = [...matches.filter((match) => isExact(match, text)), ...matches.filter((match) => !isExact(match, text))];
  const rest = sorted.slice(placesShown);
  return [sorted.slice(0, placesShown).map(place), rest.length > 0 && folded(`${rest.length} more`, () => rest.map(place))];
}

/** @param {Hit[]} hits @param {string} q @returns {Child} */
export function hitTable(hits, q) {
  return table("hits", ["Subject", "Format", "Version", "Id", "Registered"], hits.map((hit) => [
    [subjectLink(hit.subject, hit.version, hit.matches?.length ? "fields" : "overview"), " ", hit.deleted && badge("bad", "soft-deleted"), places(hit.matches ?? [], q.toLowerCase())],
    formatName(hit.schemaType), hit.version, hit.id, h("span", "muted", time(hit.time)),
  ]));
}

/** @param {Gap[]} gaps @returns {Child} */
function gapList(gaps) {
  /** @param {Gap} gap @returns {HTMLElement} */
  const line = ({ subject, version, reason }) => h("div", "small", subjectLink(subject, version), ` version ${version}: `, reason);
  const rest = gaps.slice(gapsShown);
  return gaps.length > 0 && h("div", "notice tone-warn",
    h("strong", "", `${counted(gaps.length, "version")} could not be searched in full.`),
    gaps.slice(0, gapsShown).map(line),
    rest.length > 0 && folded(`${rest.length} more`, () => rest.map(line)));
}

/** One page of what was found. @param {Findings} found @param {Query & {q?: string}} first the address of the first page @returns {Child} */
export function hitPage({ hits, gaps }, first) {
  const last = hits.length > pageSize && hits[pageSize - 1];
  const next = last && { ...first, after: last.subject, afterVersion: first.allVersions ? last.version : null, skipped: skipped() + pageSize };
  return [
    gapList(gaps),
    hitTable(hits.slice(0, pageSize), first.q ?? ""),
    pager(param("after") !== null && link("./", first), next && link("./", next)),
  ];
}
