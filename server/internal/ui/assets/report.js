// A verdict with its findings, example records, warnings and fix.

import { button } from "./actions.js";
import { jsonBlock, jsonText } from "./code.js";
import { h } from "./dom.js";
import { badge, notice } from "./parts.js";
import { sideBySide } from "./sidebyside.js";

/** @import { Editor } from "./editor.js" */

const contextLines = 6;

/** @param {Example} example @returns {Child} */
function proof({ json, seen, rejection }) {
  if (!rejection) {
    return [h("p", "muted small", "A record as it is written (−), and as the reader sees it (+)"), sideBySide(jsonText(json), jsonText(seen ?? null), contextLines)];
  }
  return [h("p", "muted small", "This record is written"), jsonBlock(json), h("p", "small", h("span", "muted", "and the reader fails: "), rejection)];
}

/** @param {Tone} tone @param {string} label @param {Remark} remark @param {Editor} editor @returns {HTMLElement} */
function remarkCard(tone, label, { message, line, breaks, example, precaution, advice }, editor) {
  const unproven = precaution ? "This rule is a precaution: no record shows the fault." : "No example record was found.";
  return h("article", `card remark padded stack tight tone-${tone}`,
    h("div", "row spread", badge(tone, label || "refused"), line > 0 && button(`Line ${line}`, "compact", () => editor.select(line))),
    h("h3", "", message),
    breaks && h("p", "", breaks),
    example ? proof(example) : tone === "bad" && h("p", "muted small", unproven),
    advice && h("p", "muted small", advice));
}

const fixLabels = { safe: "safe fix", guess: "fix that is a guess", revert: "fix that reverts a part" };

/** @param {Fix} fix @param {Editor} editor @returns {HTMLElement} */
function fixCard({ description, schema, safety }, editor) {
  const tone = safety === "safe" ? "good" : "warn";
  const judged = editor.box.value;
  const apply = () => {
    if (editor.box.value === judged) editor.replace(schema); // Otherwise it would take back what has been typed since.
  };
  return h("article", `card remark fix padded stack tight tone-${tone}`,
    h("div", "row spread", badge(tone, fixLabels[safety]), button("Apply the fix", "primary", apply)),
    h("h3", "", description),
    sideBySide(judged, schema, 0));
}

/** @param {Route} route @param {string} judged @returns {HTMLElement} */
function routeCard({ upgrade, steps }, judged) {
  return h("article", "card remark padded stack tight tone-plain",
    h("h3", "", `Reach this schema in ${steps.length} compatible versions`),
    h("p", "muted small", upgrade),
    steps.map(({ description, schema, note }, i) => [
      h("p", "", badge("plain", `step ${i + 1}`), " ", description),
      note && h("p", "muted small", note),
      schema !== judged && sideBySide(judged, schema, 0),
    ]));
}

/** @param {number} count @param {string} noun @returns {string} */
const counted = (count, noun) => (count === 1 ? `one ${noun}` : `${count} ${noun}s`);

/** @param {CheckReport} report @returns {HTMLElement} */
function verdict({ compatible, existingVersion, level, findings, warnings }) {
  if (existingVersion) return notice("plain", "No change.", `This is version ${existingVersion}. Edit it to see what would happen.`);
  if (!compatible) return notice("bad", "Refused.", `It has ${counted(findings.length, "problem")} at the level ${level}.`);
  return notice(warnings.length ? "warn" : "good", "Compatible.", `It passes ${level}`, warnings.length > 0 && `, with ${counted(warnings.length, "warning")}`, ".");
}

/** Also marks the lines that it speaks of. @param {CheckReport} report @param {Editor} editor @returns {Child} */
export function reportView(report, editor) {
  const { findings, warnings, fix, remedy, route, notes } = report;
  editor.mark({ bad: findings.map(({ line }) => line), warn: warnings.map(({ line }) => line) });
  return [
    verdict(report),
    remedy && notice("plain", "A setting would pass it.", remedy),
    fix && fixCard(fix, editor),
    findings.map((finding) => remarkCard("bad", finding.errorType, finding, editor)),
    route && routeCard(route, editor.box.value),
    warnings.map((warning) => remarkCard("warn", warning.id, warning, editor)),
    notes?.map((note) => h("p", "muted small", note)),
  ];
}
