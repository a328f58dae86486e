// What was changed, with undo, and what was refused.

import { call, get, here, link, subjectPath } from "./api.js";
import { readable, source } from "./code.js";
import { ask, badge, button, h, nothing, time } from "./dom.js";

const pageSize = 30;

/** @type {Record<Edit["operation"], [Tone, string]>} */
const versionVerbs = {
  created: ["good", "registered"], restored: ["good", "restored"], updated: ["warn", "rewritten"],
  softDeleted: ["bad", "soft-deleted"], removed: ["bad", "permanently deleted"],
};

/** A summary quotes and escapes names for a terminal, so a version's line is made from its parts. @param {Edit} edit @returns {HTMLElement} */
function editLine({ kind, operation, summary, subject, version, id, erased }) {
  if (kind !== "version") return h("div", "", summary);
  return h("div", "", badge(...versionVerbs[operation]), " ", h("a", { class: "name", href: link("fields", { subject, version: erased ? null : version }) }, subject),
    ` version ${version} `, h("span", "muted small", `id ${id}`, erased && ", its text is erased"));
}

/** Rehearses first, so the question says what will happen, or why it cannot. @param {number} revision @returns {Promise<void>} */
async function undo(revision) {
  const path = `ext/v1/changes/${revision}/undo`;
  /** @type {Change} */
  const { edits } = await call("POST", link(path, { dryRun: true }));
  const preview = h("div", "stack tight", h("p", "muted", "This makes a new change:"), edits.map((edit) => h("p", "", edit.summary)));
  if (await ask(`Undo revision ${revision}?`, preview, "Undo")) {
    await call("POST", path);
    location.assign(link("history", { subject: here.get("subject") }));
  }
}

/** @param {Change} change @returns {HTMLElement} */
function entry({ revision, time: moment, actor, action, message, edits, omitted }) {
  return h("li", "",
    h("span", "revision", `#${revision}`),
    h("div", "stack",
      message && h("strong", "", message), edits.map(editLine), Boolean(omitted) && h("div", "muted", `and ${omitted} more`),
      h("div", "muted small", `${action} by ${actor}, `, time(moment))),
    button("Undo", { "aria-label": `Undo revision ${revision}` }, () => undo(revision)));
}

/** @param {string} [subject] @returns {Promise<Child>} */
export async function changeList(subject) {
  /** @type {Changes} */
  const { changes, cursor, more } = await get("ext/v1/changes", { subject, before: here.get("before"), limit: pageSize });
  return [
    h("div", "card", changes.length ? h("ol", "entries", changes.map(entry)) : nothing(more ? "Nothing in this stretch." : "Nothing has been changed yet.")),
    more && h("a", { rel: "next", href: link("history", { subject, before: cursor }) }, "Older changes"),
  ];
}

/** @returns {Promise<Child>} */
export async function historyView() {
  return [h("h1", "", "History"), await changeList()];
}

/** @param {string} subject @returns {Promise<Child>} */
export async function refusalList(subject) {
  /** @type {RefusedAttempt[]} */
  const attempts = await get(`ext/v1/${subjectPath(subject, "/refusals")}`);
  if (!attempts.length) return h("div", "card", nothing("No registration has been refused lately."));
  return h("ol", "card entries", attempts.map((attempt, i) => h("li", "",
    h("div", "stack",
      h("div", "row", badge("bad", attempt.errorCode), h("strong", "", attempt.actor), h("span", "muted small",
        attempt.client && `${attempt.client}, `, attempt.count > 1 && `${attempt.count} times, last `, time(attempt.time))),
      h("details", "", h("summary", "", "What the client was told"), h("pre", "", attempt.message)),
      h("details", { open: i === 0 }, h("summary", "", attempt.truncated ? "The start of its schema" : "Its schema"), source(readable(attempt)))),
    !attempt.truncated && h("a", { class: "button", href: link("try", { subject, attempt: attempt.time }) }, "Examine"))));
}
