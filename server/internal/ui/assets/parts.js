// The static parts that all views are made of.

import { link, param } from "./address.js";
import { append, h, isEmpty } from "./dom.js";

/** @param {Tone} tone @param {Child} text @returns {HTMLElement} */
export const badge = (tone, text) => h("span", `badge tone-${tone}`, text);

/** @param {string[] | undefined} names @returns {Child} */
export const tags = (names) => names?.map((name) => [badge("tag", name), " "]);

/** @param {Tone} tone @param {string} lead @param {Child[]} text @returns {HTMLElement} */
export const notice = (tone, lead, ...text) => h("div", `notice tone-${tone}`, h("strong", "", lead), " ", text);

/** @param {Child} title @param {Child} aside @param {Child[]} body @returns {HTMLElement} */
export function card(title, aside, ...body) {
  return h("section", "card", h("header", "row spread", h("h2", "", title), aside && h("div", "row muted small", aside)), body);
}

/** @param {Child[]} text @returns {HTMLElement} */
export const nothing = (...text) => h("p", "padded muted", text);

/** What stands for a whole view that has nothing to show. @param {string} lead @param {Child[]} text @returns {HTMLElement} */
export const empty = (lead, ...text) => h("div", "card empty", h("h2", "", lead), h("p", "muted", text));

/** A browser lays out a table whole, so a long one is cut into pieces that it can pass over. */
const rowsPerPiece = 200;

/** @param {string} kind its class, which sets the widths @param {string[]} headings @param {Child[][]} rows @returns {Child} */
export function table(kind, headings, rows) {
  /** @param {Child[]} cells @returns {HTMLElement} */
  const row = (cells) => h("tr", "", cells.map((cell, i) => h("td", { "data-heading": headings[i] }, !isEmpty(cell) && h("span", "", cell))));
  return Array.from({ length: Math.ceil(rows.length / rowsPerPiece) }, (_, i) => h("div", i > 0 ? "deferred" : "", h("table", `listing ${kind}`,
    h("thead", "", h("tr", "", headings.map((heading) => h("th", { scope: "col" }, heading)))),
    h("tbody", "", rows.slice(i * rowsPerPiece, (i + 1) * rowsPerPiece).map(row)))));
}

/** The links between the pages of a list. @param {string | false} first @param {string | false} next @returns {Child} */
export function pager(first, next) {
  return (first || next) && h("footer", "row", first && h("a", { href: first }, "First page"), next && h("a", { rel: "next", href: next }, "Next page"));
}

/** Something long that is made only when it is opened. @param {string} summary @param {() => Child} content @returns {HTMLElement} */
export function folded(summary, content) {
  const label = h("summary", "", summary), details = h("details", "", label);
  label.addEventListener("click", () => append(details, content()), { once: true });
  return details;
}

/** The start of a list, with the rest folded away. @param {Child[]} items @param {number} count @returns {Child} */
export function firstFew(items, count) {
  const rest = items.slice(count);
  return [items.slice(0, count), rest.length > 0 && folded(`${rest.length} more`, () => rest)];
}

/** What an answer did not look at. It stands beside the answer, which may otherwise pass for complete. @param {Tone} tone @param {string} lead @param {string[]} [notes] @returns {Child} */
export const gapNotice = (tone, lead, notes = []) => notes.length > 0 && notice(tone, lead, notes.map((note) => h("div", "small", note)));

/** A box of a form that filters a list. @param {string} name its parameter @param {string} label @returns {HTMLElement} */
export const filterBox = (name, label) => h("input", { name, value: param(name) ?? "", placeholder: label, "aria-label": label, size: 12, autocomplete: "off" });

/** @param {number} count @param {string} noun @returns {string} */
export const counted = (count, noun) => `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;

/** @param {string[]} items @returns {string} */
export const listed = (items) => new Intl.ListFormat("en-GB").format(items);

const clock = new Intl.DateTimeFormat([], { dateStyle: "medium", timeStyle: "short" });

/** @param {string | number} moment @returns {HTMLElement} */
export function time(moment) {
  const date = new Date(moment);
  return h("time", { datetime: date.toISOString(), title: date.toISOString() }, clock.format(date));
}

/** @param {string} name @param {[string, string][]} options values and labels @param {string} chosen @returns {HTMLSelectElement} */
export function select(name, options, chosen) {
  return h("select", { name }, options.map(([value, label]) => h("option", { value, selected: value === chosen }, label)));
}

/** A subject's name, with its context set back. @param {string} subject @returns {Child} */
export function subjectName(subject) {
  const context = /^:\.[^:]*:/.exec(subject)?.[0] ?? "";
  return [context && h("span", "context", context), subject.slice(context.length)];
}

/** @param {string} subject @param {number} [version] @param {string} [view] @returns {HTMLElement} */
export const subjectLink = (subject, version, view = "overview") => h("a", { class: "name", href: link(view, { subject, version }) }, subjectName(subject));
