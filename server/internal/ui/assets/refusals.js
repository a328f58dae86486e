// What clients lately failed to register: under one subject, or under all.

import { link, param } from "./address.js";
import { call, codes, extPath, get } from "./api.js";
import { readable, source } from "./code.js";
import { h } from "./dom.js";
import { formatName } from "./formats.js";
import { badge, counted, empty, filterBox, folded, pager, subjectName, time } from "./parts.js";
import { rulesOf } from "./rules.js";
import { later } from "./slot.js";

const pageSize = 20;

/** @param {string} subject @returns {Promise<RefusedAttempt[]>} */
export const refusedAttempts = (subject) => get(extPath(subject, "refusals"));

/** @param {RefusedAttempt} attempt @returns {HTMLElement} */
const toldReason = ({ message }) => h("p", "told", message);

/** The subject may have changed since, so an incompatibility is judged again. @param {RefusedAttempt} attempt @returns {Child} */
function presentReason(attempt) {
  if (attempt.errorCode !== codes.incompatible || attempt.truncated) return toldReason(attempt);
  const { subject, schemaType, schema, references, metadata, ruleSet } = attempt;
  return [
    later(async () => {
      /** @type {CheckReport} */
      const { compatible, findings } = await call("POST", extPath(subject, "check"), { schemaType, schema, references, metadata, ruleSet });
      if (compatible) return h("p", "", "It was incompatible then, and would pass now.");
      return h("p", "", h("strong", "", findings[0]?.message), findings.length > 1 && ` And ${findings.length - 1} more.`);
    }),
    folded("What the client was told", () => h("pre", "", attempt.message)),
  ];
}

/** What came with the text. The editor shows it. @param {RefusedAttempt} attempt @returns {Child} */
function partBadges({ schemaType, references = [], metadata, ruleSet }) {
  const parts = [
    formatName(schemaType),
    references.length > 0 && counted(references.length, "reference"),
    metadata && "metadata",
    ruleSet && counted(rulesOf(ruleSet).length, "rule"),
  ];
  return parts.map((part) => part && badge("plain", part));
}

/** @param {RefusedAttempt} attempt @param {Child} title @param {Child} reason @returns {HTMLElement} */
function entry(attempt, title, reason) {
  const { id, subject, errorCode, actor, client, count, truncated } = attempt;
  return h("li", "",
    h("div", "stack",
      title,
      h("div", "row muted small", badge("bad", errorCode),
        h("span", "", actor, client && ` with ${client}`, count > 1 ? `, ${count} times, last ` : ", ", time(attempt.time)),
        partBadges(attempt)),
      reason,
      folded(truncated ? "The start of its schema, which is all that was kept" : "Its schema", () => source(readable(attempt)))),
    !truncated && h("a", { class: "button compact", href: link("try", { subject, attempt: id }) }, "Examine"));
}

/** @param {RefusalList} list @returns {Child} */
const coverage = ({ since }) => ["This list is complete since ", time(since), ", for the last 10 attempts of each subject that you may read."];

/** @param {RefusalList} list @returns {HTMLElement} */
const noRefusals = (list) => empty("Nothing refused lately", "When a producer fails to register a schema, it appears here with the reason. ", coverage(list));

/** @param {SubjectPage} page @returns {Promise<Child>} */
export async function refusalsTab({ subject }) {
  const attempts = await refusedAttempts(subject);
  if (!attempts.length) return noRefusals(await get("ext/v1/refusals", { subjectPrefix: subject, limit: 1 }));
  return h("div", "card", h("ol", "entries", attempts.map((attempt) => entry(attempt, null, presentReason(attempt)))),
    h("footer", "muted small", "A subject keeps its last 10 attempts. ", h("a", { href: "refusals" }, "Refusals of all subjects")));
}

/** @returns {Promise<Child>} */
export async function refusalsView() {
  const filter = { subjectPrefix: param("subjectPrefix") || null }, offset = Number(param("offset"));
  /** @type {RefusalList} */
  const list = await get("ext/v1/refusals", { ...filter, offset, limit: pageSize + 1 });
  /** @param {RefusedAttempt} attempt @returns {HTMLElement} */
  const named = (attempt) => {
    const title = h("div", "", h("a", { class: "name", href: link("refusals", { subject: attempt.subject }) }, subjectName(attempt.subject)));
    return entry(attempt, title, toldReason(attempt));
  };
  const more = list.refusals.length > pageSize;
  return [
    h("div", "row spread", h("h1", "", "Refused registrations"),
      h("form", { class: "row", action: "refusals" }, filterBox("subjectPrefix", "Start of subject"), h("button", "", "Filter"))),
    list.refusals.length === 0 && offset === 0 ? noRefusals(list) : h("div", "card",
      h("ol", "entries", list.refusals.slice(0, pageSize).map(named)),
      pager(offset > 0 && link("refusals", filter), more && link("refusals", { ...filter, offset: offset + pageSize })),
      h("footer", "muted small", coverage(list))),
  ];
}
