// Any two versions of a subject, field by field and line by line.

import { link, param } from "./address.js";
import { extPath, get } from "./api.js";
import { readable } from "./code.js";
import { h } from "./dom.js";
import { badge, card, empty, nothing, select, table } from "./parts.js";
import { sideBySide } from "./sidebyside.js";

const contextLines = 4;

/** @type {Record<Difference["kind"], Tone>} */
const tones = { added: "good", removed: "bad", changed: "warn", truncated: "plain" };

/** @param {Difference} difference @returns {Child[]} */
function row({ kind, path, aspect, name, before, after }) {
  if (kind === "truncated") return [h("span", "muted", "The rest is left out."), null, null, null];
  return [h("code", "name", path || "(root)"), badge(tones[kind], `${name ?? aspect} ${kind}`), before && h("code", "", before), after && h("code", "", after)];
}

/** @param {VersionPage} page @returns {Promise<Child>} */
export async function compareTab({ subject, versions, schema }) {
  if (versions.length < 2) return empty("There is only one version so far", h("a", { href: link("try", { subject }) }, "Try a change"), " to see what a second would do.");
  // A first version is compared with the next, so that time runs from left to right.
  const earlier = versions.findLast((v) => v.number < schema.version);
  const from = param("from") ?? String((earlier ?? versions[0]).number);
  const to = String(earlier || param("from") ? schema.version : versions[1].number);
  /** @type {Diff} */
  const diff = await get(extPath(subject, "diff"), { from, to });
  /** @type {[string, string][]} */
  const options = versions.map(({ number, deleted }) => [String(number), `Version ${number}${deleted ? " (soft-deleted)" : ""}`]);
  return [
    h("form", { class: "row", action: "diff" },
      h("input", { type: "hidden", name: "subject", value: subject }),
      h("label", "inline", "From", select("from", options, from)),
      h("label", "inline", "to", select("version", options, to)),
      h("button", "", "Compare")),
    card("What changed", null, diff.differences.length
      ? table("differences", ["Where", "Change", "Before", "After"], diff.differences.map(row))
      : nothing("The fields, references, metadata and rules are the same.")),
    card("Source", `Version ${from} → version ${to}`, sideBySide(diff.from ? readable(diff.from) : "", readable(diff.to), contextLines)),
  ];
}
