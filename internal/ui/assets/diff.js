// Any two versions of a subject, field by field and line by line.

import { get, here, subjectPath } from "./api.js";
import { readable } from "./code.js";
import { badge, card, h, nothing, select, table } from "./dom.js";
import { sideBySide } from "./lines.js";

/** @type {Record<Difference["kind"], Tone>} */
const tones = { added: "good", removed: "bad", changed: "warn", truncated: "plain" };

/** @param {SubjectPage} page @returns {Promise<Child>} */
export async function diffTab({ subject, versions, schema }) {
  if (versions.length < 2) return h("div", "card", nothing("There is only one version so far."));
  const numbers = versions.map(Math.abs);
  const from = here.get("from") ?? String(numbers.findLast((n) => n < schema.version) ?? numbers[1]);
  /** @type {Diff} */
  const diff = await get(`ext/v1/${subjectPath(subject, "/diff")}`, { from, to: schema.version });
  /** @type {[string, string][]} */
  const options = numbers.map((n) => [String(n), `Version ${n}`]);
  return [
    h("form", { class: "row", action: "diff" },
      h("input", { type: "hidden", name: "subject", value: subject }),
      h("label", "inline", "From", select("from", options, from)),
      h("label", "inline", "to", select("version", options, String(schema.version))),
      h("button", "", "Compare")),
    card("What changed", null, diff.differences.length
      ? table(["Where", "Change", "Before", "After"], diff.differences.map((d) => [
        h("code", "name", d.path || "(root)"), badge(tones[d.kind], `${d.aspect} ${d.kind}`),
        d.before && h("code", "", d.before), d.after && h("code", "", d.after),
      ]))
      : nothing("The fields, references, metadata and rules are the same.")),
    card("Source", null, sideBySide([`Version ${from}`, `Version ${schema.version}`], diff.from ? readable(diff.from) : "", readable(diff.to))),
  ];
}
