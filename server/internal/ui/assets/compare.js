// Any two versions of a subject, field by field and line by line.

import { link, param } from "./address.js";
import { extPath, get } from "./api.js";
import { readable } from "./code.js";
import { h } from "./dom.js";
import { badge, card, empty, gapNotice, listed, nothing, select, table } from "./parts.js";
import { hiddenValue, sensitiveNames } from "./sensitive.js";
import { sideBySide } from "./sidebyside.js";

const contextLines = 4;

/** @type {Record<string, Tone>} */
const tones = { added: "good", removed: "bad", changed: "warn" };

/** @param {Difference} difference @returns {Child} */
function place({ path, aspect, within, alsoAt = [], morePaths }) {
  if (aspect === "text") return [h("span", "", "No field differs, but the text does at "), h("code", "name", within)];
  const others = [...alsoAt.map((other) => other || "(root)"), ...morePaths ? ["other paths"] : []];
  return [
    h("code", "name", path || "(root)"),
    within && h("div", "muted small", `In ${within}`),
    others.length > 0 && h("div", "muted small", `Also at ${listed(others)}`),
  ];
}

/** @param {Difference} difference @param {Set<string>} hiddenPaths @returns {Child[]} */
function row(difference, hiddenPaths) {
  const { kind, path, aspect, name, number, before, after } = difference;
  const hidden = aspect === "metadata" && hiddenPaths.has(path);
  /** @param {string} [text] @returns {Child} */
  const value = (text) => text && (hidden ? hiddenValue() : h("code", "", text, number !== undefined && ` = ${number}`));
  return [place(difference), badge(tones[kind], `${name ?? aspect} ${kind}`), value(before), value(after)];
}

/** @param {Difference} difference @returns {string} */
function truncation({ aspect }) {
  return aspect === "schema" ? "A schema is invalid, or too large to compare in full." : "There are more differences than the list holds.";
}

/** @param {Diff} diff @param {Settings} settings @returns {Child} */
function differenceList({ from, to, differences, notes = [] }, settings) {
  const found = differences.filter(({ kind }) => kind !== "truncated");
  const gaps = [...differences.filter(({ kind }) => kind === "truncated").map(truncation), ...notes];
  const hiddenPaths = new Set([...sensitiveNames(settings, from?.metadata, to.metadata)].map((name) => `properties.${name}`));
  const none = gaps.length ? "No difference was found in what could be compared." : "The fields, references, metadata and rules are the same.";
  return [
    gapNotice("warn", "This comparison is incomplete.", gaps),
    card("What changed", null, found.length
      ? table("differences", ["Where", "Change", "Before", "After"], found.map((difference) => row(difference, hiddenPaths)))
      : nothing(none)),
  ];
}

/** @param {VersionPage} page @returns {Promise<Child>} */
export async function compareTab({ subject, versions, schema, settings }) {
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
    differenceList(diff, settings),
    card("Source", `Version ${from} → version ${to}`, sideBySide(diff.from ? readable(diff.from) : "", readable(diff.to), contextLines)),
  ];
}
