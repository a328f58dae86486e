// What is deprecated, when it goes, and who still uses it.

import { get } from "./api.js";
import { h } from "./dom.js";
import { counted, firstFew, notice, time } from "./parts.js";

const usersShown = 5;

/** The registry's largest page. */
export const mostDeprecations = 1000;

/** @param {string} [subjectPrefix] @returns {Promise<DeprecatedUse[]>} */
export const deprecatedUses = (subjectPrefix) => get("ext/v1/deprecations/users", { subjectPrefix, limit: mostDeprecations });

/** @param {DeprecatedUse} use @returns {string} */
export function deprecatedPart({ version, field }) {
  if (version) return `Version ${version}`;
  return field ? `The field ${field}` : "The whole subject";
}

/** @param {DeprecatedUse} use @returns {boolean} */
export const isOverdue = ({ sunset }) => sunset !== undefined && Date.parse(sunset) <= Date.now();

/** A sunset is usually a day, which a local time would turn into the day before for half the world. */
const calendar = new Intl.DateTimeFormat([], { dateStyle: "medium", timeZone: "UTC" });

/** @param {DeprecatedUse} use @returns {Child} */
export function sunsetSentence(use) {
  if (!use.sunset) return "No sunset is set.";
  const date = h("time", { datetime: use.sunset, title: use.sunset }, calendar.format(new Date(use.sunset)));
  return [`Its sunset ${isOverdue(use) ? "was" : "is"} `, date, "."];
}

/** A client is listed once for each version and role, and counted once. @param {DeprecatedUse} use @returns {string} */
export function userCount({ users, unchecked }) {
  const count = new Set(users.map(({ role, name }) => `${role === "topic"} ${name}`)).size;
  if (count > 0) return `It still has ${unchecked ? "at least " : ""}${counted(count, "user")}.`;
  return unchecked ? "No user is known, but not all were looked for." : "No user was found.";
}

/** @type {Record<User["role"], string>} */
const roles = { declared: "Declared consumer", producer: "Producer", consumer: "Consumer", fetcher: "Fetcher", topic: "Topic" };

/** @param {User} user @returns {HTMLElement} */
function userLine({ role, name, version, contact, time: moment }) {
  return h("div", "small", `${roles[role]} `, h("span", "name", name), version && `, version ${version}`, contact && `, ${contact}`, ", ", time(moment));
}

/** @param {string} subject @returns {Promise<Child>} */
export async function sunsetNotices(subject) {
  const uses = (await deprecatedUses(subject)).filter((use) => use.subject === subject);
  return [
    uses.map((use) => notice(isOverdue(use) ? "bad" : "warn", `${deprecatedPart(use)} is deprecated.`,
      sunsetSentence(use), " ", userCount(use),
      h("div", "stack tight sunset",
        use.message && h("p", "told", use.message),
        h("div", "", firstFew(use.users.map(userLine), usersShown)),
        h("p", "muted small", use.unseen.join(" "))))),
    uses.length === mostDeprecations && notice("plain", "There may be more.", "“registry deprecations” lists them all."),
  ];
}
