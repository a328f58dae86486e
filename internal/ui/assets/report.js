// A verdict with its findings, example records, warnings and fix.

import { jsonBlock } from "./code.js";
import { badge, button, h, notice } from "./dom.js";

/** @typedef {{showLine: (line: number) => void, applyFix: (text: string) => void}} Editor */

/** @param {Example} example @returns {Child} */
function proof({ json, seen, rejection }) {
  return [
    h("p", "muted small", "This record is written"), jsonBlock(json),
    rejection ? h("p", "small", h("span", "muted", "and the reader fails: "), rejection) : [h("p", "muted small", "and the reader sees"), jsonBlock(seen ?? null)],
  ];
}

/** @param {Tone} tone @param {string} label @param {Remark} remark @param {Editor} editor @returns {HTMLElement} */
function remarkCard(tone, label, { message, line, breaks, example, precaution, advice }, editor) {
  const unproven = precaution ? "This rule is a precaution: no record shows the fault." : "No example record was found.";
  return h("article", `card remark padded stack tight tone-${tone}`,
    h("div", "row spread", badge(tone, label || "refused"), line > 0 && button(`Line ${line}`, "", () => editor.showLine(line))),
    h("h3", "", message),
    breaks && h("p", "", breaks),
    example ? proof(example) : tone === "bad" && h("p", "muted small", unproven),
    advice && h("p", "muted small", advice));
}

/** @param {CheckReport} report @returns {HTMLElement} */
function verdict({ compatible, existingVersion, level, findings }) {
  if (existingVersion) return notice("plain", "No change.", `This is version ${existingVersion}. Edit it to see what would happen.`);
  if (compatible) return notice("good", "Compatible.", `It passes ${level}.`);
  return notice("bad", "Refused.", `${findings.length === 1 ? "One problem" : `${findings.length} problems`} at the level ${level}.`);
}

/** @param {CheckReport} report @param {Editor} editor @returns {Child} */
export function reportView(report, editor) {
  const { fix } = report;
  return [
    verdict(report),
    report.findings.map((finding) => remarkCard("bad", finding.errorType, finding, editor)),
    fix && h("article", "card remark padded stack tight tone-good",
      h("div", "row", badge("good", fix.revert ? "fix that reverts a spot" : "fix that passes")),
      h("h3", "", fix.description),
      h("div", "row", button("Apply the fix", "primary", () => editor.applyFix(fix.schema)))),
    report.warnings.map((warning) => remarkCard("warn", warning.id, warning, editor)),
    report.notes?.map((note) => h("p", "muted small", note)),
  ];
}
