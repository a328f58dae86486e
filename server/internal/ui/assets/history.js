// What was changed, with undo.

import { ask, button } from "./actions.js";
import { link, param } from "./address.js";
import { call, get } from "./api.js";
import { h } from "./dom.js";
import { badge, empty, filterBox, subjectLink, time } from "./parts.js";
import { removeWithCare } from "./removal.js";

const pageSize = 30;
const editsShown = 5;

/** @type {Record<Edit["operation"], [Tone, string]>} */
const versionVerbs = {
  created: ["good", "registered"], restored: ["good", "restored"], updated: ["warn", "rewritten"],
  softDeleted: ["bad", "soft-deleted"], removed: ["bad", "permanently deleted"],
};

/** A summary quotes and escapes names for a terminal, so a version's line is made from its parts. @param {Edit} edit @returns {HTMLElement} */
function editLine({ kind, operation, summary, subject, version = 1, id, erased, details = [] }) {
  if (kind !== "version") {
    const label = badge(kind === "break" ? "bad" : "plain", kind);
    return h("div", "", label, " ", summary.replace(`${kind} of `, "of "), details.map((line) => h("div", "muted small", line)));
  }
  const comparable = operation === "created" && version > 1 && !erased;
  return h("div", "", badge(...versionVerbs[operation]), " ", subjectLink(subject, erased ? undefined : version), ` version ${version} `,
    h("span", "muted small", `id ${id}`, erased && ", its text is erased", comparable && [" · ", h("a", { href: link("diff", { subject, version }) }, "what changed")]));
}

/** @param {Change} change @returns {Child} */
function editList({ edits, omitted = 0 }) {
  const rest = edits.slice(editsShown);
  return [
    edits.slice(0, editsShown).map(editLine),
    rest.length + omitted > 0 && h("details", "", h("summary", "", `${rest.length + omitted} more`),
      rest.map(editLine), omitted > 0 && h("div", "muted", `and ${omitted} that are not listed`)),
  ];
}

/** Rehearses first, so the question says what will happen, or why it cannot. @param {number} revision @returns {Promise<void>} */
async function undo(revision) {
  const path = `ext/v1/changes/${revision}/undo`, top = link("history", { subject: param("subject") });
  /** @type {Change} */
  const rehearsed = await call("POST", link(path, { dryRun: true }));
  const reason = h("input", { name: "message", autocomplete: "off" });
  const question = [
    h("div", "stack tight", h("p", "muted", "This makes a new change, which can itself be undone:"), editList(rehearsed)),
    h("label", "", "Why, for the history (optional)", reason),
  ];
  if (!await ask(`Undo revision ${revision}?`, question, "Undo")) return;
  if (await removeWithCare("POST", link(path, { message: reason.value || null }), "Undo")) location.assign(top);
}

/** @param {Change} change @returns {HTMLElement} */
function entry(change) {
  const { revision, actor, action, message, undoStatus: { allowed, undoneBy } = {} } = change;
  return h("li", undoneBy ? "undone" : "",
    h("span", "revision", `#${revision}`),
    h("div", "stack", message && h("strong", "", message), editList(change), h("div", "muted small", `${action} by ${actor}, `, time(change.time))),
    undoneBy ? badge("warn", `undone by #${undoneBy}`) : allowed && button("Undo", { class: "compact", "aria-label": `Undo revision ${revision}` }, () => undo(revision)));
}

/** One request searches only a stretch of the history, which may hold nothing. @param {Query} filter @returns {Promise<Changes>} */
async function nextChanges(filter) {
  for (let before = param("before"); ;) {
    /** @type {Changes} */
    const page = await get("ext/v1/changes", { ...filter, before, limit: pageSize, undoStatus: true });
    if (page.changes.length || !page.more) return page;
    before = String(page.cursor);
  }
}

/** @param {Query} filter @returns {Promise<Child>} */
async function changeList(filter) {
  const { changes, cursor, more } = await nextChanges(filter);
  if (!changes.length) return empty("No changes", "Every registration, deletion and setting that you may read is listed here, with who made it.");
  const pages = [
    param("before") !== null && h("a", { href: link("history", filter) }, "Newest changes"),
    more && h("a", { rel: "next", href: link("history", { ...filter, before: cursor }) }, "Older changes"),
  ];
  return h("div", "card", h("ol", "entries", changes.map(entry)), pages.some(Boolean) && h("footer", "row", pages));
}

/** The settings of wider scopes are listed too, since they decide the subject's verdicts. @param {SubjectPage} page @returns {Promise<Child>} */
export const historyTab = ({ settings }) => changeList({ subject: settings.subject, inherited: true });

/** @returns {Promise<Child>} */
export async function historyView() {
  const filter = { subjectPrefix: param("subjectPrefix") || null, actor: param("actor") || null };
  return [
    h("div", "row spread", h("h1", "", "History"),
      h("form", { class: "row", action: "history" }, filterBox("subjectPrefix", "Start of subject"), filterBox("actor", "User"), h("button", "", "Filter"))),
    await changeList(filter),
  ];
}
