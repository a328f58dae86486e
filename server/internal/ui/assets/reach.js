// Whom a change would break, and breaking them on purpose.

import { askToSave } from "./actions.js";
import { h } from "./dom.js";
import { counted, firstFew } from "./parts.js";

/** The registry starts each note on whom a break reaches with this. */
const reachPrefix = "Reach: ";

/** The warnings that name a user, or say that one may have been missed. A policy can make findings of them. */
const userWarnings = ["consumer-cannot-read", "consumer-loses-field", "produced-version-unreadable", "retained-version-unreadable", "use-not-checked"];

const remarksShown = 4;

/** @param {string} note @returns {boolean} */
export const isReachNote = (note) => note.startsWith(reachPrefix);

/** @param {string} id of a warning or a finding @returns {boolean} */
export const isAboutUsers = (id) => userWarnings.includes(id);

/** @param {CheckReport} report @returns {string[]} */
export function reachSentences({ notes = [] }) {
  return notes.filter(isReachNote).map((note) => note.slice(reachPrefix.length).replace(/^./, (first) => first.toUpperCase()));
}

/** Shows what would be passed over, and asks why. @param {string} subject @param {CheckReport} report @param {(reason: string) => Promise<void>} register @returns {Promise<void>} */
export function askToBreak(subject, report, register) {
  const { findings, warnings } = report;
  const harm = [...[...findings, ...warnings.filter(({ id }) => isAboutUsers(id))].map(({ message }) => message), ...reachSentences(report)];
  const reason = h("input", { name: "reason", autocomplete: "off" });
  const form = [
    h("p", "", `This registers the schema despite ${counted(findings.length, "problem")}. The level stays as it is, and the history keeps your name and reason.`),
    h("div", "notice stack tight small tone-bad", firstFew(harm.map((message) => h("p", "", message)), remarksShown)),
    h("label", "", "Why is this break acceptable?", reason),
  ];
  return askToSave(`Break ${subject} on purpose?`, form, "Register the break", () => {
    if (!reason.value.trim()) throw new Error("Give a reason. Those whom this breaks will read it.");
    return register(reason.value);
  });
}
