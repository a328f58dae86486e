// Who uses any version of a subject, and what it uses.

import { link, param } from "./address.js";
import { extPath, get } from "./api.js";
import { h } from "./dom.js";
import { graphPicture } from "./graph.js";
import { badge, card, counted, empty, nothing, pager, subjectLink, table } from "./parts.js";
import { qualified, splitSubject } from "./scopes.js";

const pageSize = 100;

/** Numbers in order, with each run as a range. @param {number[]} numbers @returns {string} */
function ranges(numbers) {
  const all = new Set(numbers);
  const sorted = [...all].sort((a, b) => a - b);
  const starts = sorted.filter((n) => !all.has(n - 1)), ends = sorted.filter((n) => !all.has(n + 1));
  return starts.map((start, i) => (start === ends[i] ? start : `${start}–${ends[i]}`)).join(", ");
}

/** @param {Referrer} referrer @returns {Child[]} */
function referrerRow({ subject, latestVersion, versions }) {
  const live = versions.filter(({ deleted }) => !deleted), deleted = versions.filter(({ deleted }) => deleted);
  /** @param {Referrer["versions"]} some @returns {string} */
  const numbers = (some) => ranges(some.map(({ version }) => version));
  const current = live.filter(({ version }) => version === latestVersion);
  return [
    subjectLink(subject, (live.at(-1) ?? deleted.at(-1))?.version),
    [numbers(live), " ", deleted.length > 0 && badge("bad", `soft-deleted: ${numbers(deleted)}`)],
    ranges(versions.map(({ uses }) => uses)),
    current.length ? `Uses version ${ranges(current.map(({ uses }) => uses))}` : h("span", "muted", latestVersion ? "Does not use it" : "None is live"),
  ];
}

/** @param {ReferrerList} list @param {number} offset @returns {HTMLElement} */
function referrerCard({ count, referrers }, offset) {
  const here = { subject: param("subject"), version: param("version") }, next = offset + pageSize;
  return card(`Used by ${counted(count, "subject")}`, "In any version",
    count === 0 && nothing("No subject that you may read refers to any version of this one."),
    table("referrers", ["Subject", "Its versions", "Versions used", "Its latest"], referrers.map(referrerRow)),
    pager(offset > 0 && link("references", here), next < count && link("references", { ...here, offset: next })));
}

/** @param {Schema} schema @returns {HTMLElement} */
function importCard({ subject, version, references = [] }) {
  /** A reference that names no context lies in that of its referrer. @param {string} target @returns {string} */
  const inContext = (target) => (target.startsWith(":.") ? target : qualified(splitSubject(subject).context, target));
  return card("Names that it imports", `Version ${version}`,
    !references.length && nothing("This version refers to no other schema."),
    table("", ["Name", "Subject", "Version"], references.map((reference) =>
      [h("code", "name", reference.name), subjectLink(inContext(reference.subject), reference.version), reference.version])));
}

/** @param {VersionPage} page @returns {Promise<Child>} */
export async function referencesTab({ subject, schema }) {
  const offset = Number(param("offset"));
  /** @type {[Graph, ReferrerList]} */
  const [graph, list] = await Promise.all([
    get(extPath(subject, "graph"), { allVersions: true }),
    get(extPath(subject, "referrers"), { offset, limit: pageSize }),
  ]);
  if (!graph.edges.length && !schema.references?.length) {
    return empty("No references", "Among the subjects that you may read, none uses any version of this one, and it uses none.");
  }
  return [
    graph.nodes.length > 1 && card("References", "All versions. An arrow points at what a subject uses", graphPicture(graph),
      graph.truncated && h("footer", "small", `The picture has only the nearest ${graph.nodes.length} subjects. The list has all that use this one directly.`)),
    referrerCard(list, offset),
    importCard(schema),
  ];
}
