// A verdict with its findings, example records, warnings and ways out.

import { button } from "./actions.js";
import { jsonBlock } from "./code.js";
import { h } from "./dom.js";
import { badge, counted, gapNotice, notice } from "./parts.js";
import { isAboutUsers, isReachNote, reachSentences } from "./reach.js";
import { sideBySide } from "./sidebyside.js";

/** @import { Editor } from "./editor.js" */

/** @param {string} caption @param {unknown} record @returns {HTMLElement} */
const captioned = (caption, record) => h("figure", "", h("figcaption", "muted small", caption), jsonBlock(record));

/** @param {Example} example @returns {Child} */
function proof({ json, type, seen, rejection }) {
  const written = captioned(type ? `This ${type} is written` : "This record is written", json);
  if (rejection) return [written, h("p", "small", h("span", "muted", "and the reader fails: "), rejection)];
  return h("div", "records", written, captioned("The reader sees", seen ?? null));
}

/** @param {number} line 0 if it is unknown @param {Editor} editor @returns {Child} */
const lineButton = (line, editor) => line > 0 && button(`Line ${line}`, "compact", () => editor.select(line));

/** @param {Tone} tone @param {string} label @param {Remark} remark @param {Editor} editor @returns {HTMLElement} */
function remarkCard(tone, label, { message, line, breaks, example, precaution, advice }, editor) {
  const unproven = precaution ? "This rule is a precaution: no record shows the fault." : "No example record was found.";
  return h("article", `card remark padded stack tight tone-${tone}`,
    h("div", "row spread", badge(tone, label || "refused"), lineButton(line, editor)),
    h("h3", "", message),
    breaks && h("p", "", breaks),
    example ? proof(example) : tone === "bad" && h("p", "muted small", unproven),
    advice && h("p", "muted small", advice));
}

/** A button that puts an edit of the judged text in the editor. @param {string} label @param {string} style @param {string} schema @param {Editor} editor @returns {HTMLElement} */
function applyButton(label, style, schema, editor) {
  const judged = editor.box.value;
  return button(label, style, () => {
    if (editor.box.value === judged) editor.replace(schema); // Otherwise it would take back what has been typed since.
  });
}

/** @type {Record<Fix["safety"], {tone: Tone, label: string, verb: string, meaning: string}>} */
const safeties = {
  safe: { tone: "good", label: "safe fix", verb: "Apply the fix", meaning: "It invents no value and loses nothing that you wrote." },
  guess: { tone: "warn", label: "a guess", verb: "Apply the guess", meaning: "It passes, but may not be what you meant." },
  revert: { tone: "warn", label: "a revert", verb: "Revert that part", meaning: "It passes by taking back a part of your change." },
};

/** @param {Fix} fix @param {Editor} editor @returns {HTMLElement} */
function fixCard({ description, schema, safety }, editor) {
  const { tone, label, verb, meaning } = safeties[safety];
  return h("article", `card remark fix padded stack tight tone-${tone}`,
    h("div", "row spread", badge(tone, label), applyButton(verb, safety === "safe" ? "primary" : "", schema, editor)),
    h("h3", "", description),
    h("p", "muted small", meaning),
    sideBySide(editor.box.value, schema, 0));
}

/** @param {Route} route @param {Editor} editor @returns {HTMLElement} */
function routeCard({ upgrade, steps }, editor) {
  const judged = editor.box.value;
  return h("article", "card remark route padded stack tight tone-plain",
    h("div", "row spread", badge("plain", "route"), applyButton("Start with step 1", "", steps[0].schema, editor)),
    h("h3", "", `Reach this schema in ${steps.length} compatible versions`),
    h("p", "muted small", upgrade),
    steps.map(({ description, schema, note }, i) => [
      h("p", "", badge("plain", `step ${i + 1}`), " ", description),
      note && h("p", "muted small", note),
      schema !== judged && sideBySide(judged, schema, 0),
    ]));
}

/** @param {CheckReport} report @returns {HTMLElement} */
function verdict({ compatible, existingVersion, level, findings, warnings }) {
  if (existingVersion) return notice("plain", "No change.", `This is version ${existingVersion}. Edit it to see what would happen.`);
  if (!compatible) return notice("bad", "Refused.", `It has ${counted(findings.length, "problem")} at the level ${level}.`);
  const tone = warnings.length ? "warn" : "good", caveat = warnings.length > 0 && `, with ${counted(warnings.length, "warning")}`;
  if (level === "NONE") return notice(tone, "Allowed.", "The level NONE demands no compatibility, so it passes", caveat, ".");
  return notice(tone, "Compatible.", `It passes ${level}`, caveat, ".");
}

/** @param {CheckReport} report @param {Editor} editor @returns {Child} */
function whoBreaks(report, editor) {
  const cards = [
    ...report.findings.filter(({ errorType }) => isAboutUsers(errorType)).map((finding) => remarkCard("bad", finding.errorType, finding, editor)),
    ...report.warnings.filter(({ id }) => isAboutUsers(id)).map((warning) => remarkCard("warn", warning.id, warning, editor)),
  ];
  const sentences = reachSentences(report);
  return cards.length + sentences.length > 0 && h("section", "stack tight reach",
    h("h2", "", "Who would break"),
    cards,
    sentences.length > 0 && h("div", "card padded stack tight small", sentences.map((sentence) => h("p", "", sentence))));
}

/** Also marks the lines that it speaks of. @param {CheckReport} report @param {Editor} editor @returns {Child} */
export function reportView(report, editor) {
  const { findings, warnings, fix, alternatives = [], remedy, route, notes } = report;
  editor.mark({ bad: findings.map(({ line }) => line), warn: warnings.map(({ line }) => line) });
  const scope = gapNotice("plain", "How far this check looked.", notes?.filter((note) => !isReachNote(note)));
  const reach = whoBreaks(report, editor), otherWarnings = warnings.filter(({ id }) => !isAboutUsers(id));
  return [
    verdict(report),
    report.compatible && scope, // It qualifies a pass, while a refusal stands without it.
    remedy && notice("plain", "A setting would pass it.", remedy),
    fix && fixCard(fix, editor),
    findings.map((finding) => !isAboutUsers(finding.errorType) && remarkCard("bad", finding.errorType, finding, editor)),
    reach,
    !report.compatible && scope,
    alternatives.length > 0 && h("h2", "", "Other fixes, less safe"),
    alternatives.map((alternative) => fixCard(alternative, editor)),
    route && routeCard(route, editor),
    otherWarnings.length > 0 && (reach || alternatives.length > 0) && h("h2", "", "Other warnings"),
    otherWarnings.map((warning) => remarkCard("warn", warning.id, warning, editor)),
  ];
}

/** Why there is no verdict. A syntax error in the text itself, and not in a reference, marks its line. @param {Error} error @param {Editor} editor @returns {Child} */
export function rejectionView({ message }, editor) {
  // An error has no more than Confluent's code and message, so the line is read from that.
  const line = Number(/^The \S+ schema is invalid: line (\d+),/.exec(message)?.[1] ?? 0);
  editor.mark({ bad: [line] });
  return h("div", { role: "alert", class: "notice row spread tone-bad" }, h("span", "", message), lineButton(line, editor));
}
