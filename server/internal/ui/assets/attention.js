// What needs attention, on the home page. Each list says how far it looked.

import { link, param } from "./address.js";
import { get } from "./api.js";
import { h } from "./dom.js";
import { badge, card, counted, firstFew, subjectLink, subjectName, time } from "./parts.js";
import { later } from "./slot.js";
import { deprecatedPart, deprecatedUses, isOverdue, mostDeprecations, sunsetSentence, userCount } from "./sunsets.js";

const entriesShown = 3;
const mostRefusals = 30;
const mostUsagePages = 10;
const periods = ["7d", "30d", "90d"];

/** @param {HTMLElement[]} entries @param {string} none what to say without any @param {Child} coverage @returns {HTMLElement} */
function list(entries, none, coverage) {
  return h("div", "padded stack tight",
    entries.length > 0 ? firstFew(entries, entriesShown) : h("p", "", none),
    h("p", "muted small", coverage));
}

/** The latest refusal of each subject. @returns {Promise<Child>} */
async function recentRefusals() {
  /** @type {RefusalList} */
  const { refusals, since } = await get("ext/v1/refusals", { limit: mostRefusals });
  const latest = refusals.filter(({ subject }, i) => refusals.findIndex((other) => other.subject === subject) === i);
  const entries = latest.map(({ subject, actor, time: moment }) => h("div", "",
    h("a", { class: "name", href: link("refusals", { subject }) }, subjectName(subject)),
    h("div", "muted small", `${actor}, `, time(moment))));
  const coverage = refusals.length === mostRefusals ? `These are the subjects of the last ${mostRefusals}.` : ["Kept since ", time(since), "."];
  return list(entries, "Nothing was refused.", coverage);
}

/** The soonest sunset comes first, and a deprecation without one last. @param {DeprecatedUse} use @returns {number} */
const urgency = ({ sunset }) => (sunset ? Date.parse(sunset) : Number.MAX_SAFE_INTEGER);

/** @returns {Promise<Child>} */
async function sunsetsInUse() {
  const all = await deprecatedUses();
  const open = all.filter(({ users, unchecked }) => users.length > 0 || unchecked).sort((a, b) => urgency(a) - urgency(b));
  const entries = open.map((use) => h("div", "",
    subjectLink(use.subject), " ", isOverdue(use) && badge("bad", "overdue"),
    h("div", "muted small", `${deprecatedPart(use)}. `, sunsetSentence(use), " ", userCount(use))));
  if (all.length === 0) return list([], "Nothing is deprecated.", [h("code", "", "registry deprecate"), " announces a sunset."]);
  const extent = `${all.length === mostDeprecations ? "the first " : ""}${counted(all.length, "deprecation")}`;
  return list(entries, "No user of anything deprecated was found.", `Looked at ${extent}. Each subject says since when it was watched.`);
}

/** @param {string} unusedFor @returns {Promise<UsagePage>} */
async function findUnused(unusedFor) {
  /** @type {UsagePage} */
  let found = { since: "", subjects: [] };
  for (let pages = 0; pages === 0 || (found.next && !found.off && pages < mostUsagePages); pages++) {
    /** @type {UsagePage} */
    const page = await get("ext/v1/usage", { unusedFor, wholeSubjects: true, after: found.next });
    found = { ...page, subjects: [...found.subjects, ...page.subjects], undecided: (found.undecided ?? 0) + (page.undecided ?? 0) };
  }
  return found;
}

/** @param {string} period @returns {Promise<Child>} */
async function unusedSubjects(period) {
  const { off, since, subjects, undecided, next } = await findUnused(period);
  if (off) return list([], "This registry keeps no usage.", "So which subjects are unused is unknown.");
  return list(subjects.map(({ subject }) => h("div", "", subjectLink(subject))), `None is known to be unused for ${period}.`, [
    "Watched since ", time(since), ". ",
    undecided ? `Left out: ${counted(undecided, "subject")} with no known use, but watched for less than ${period}. ` : "",
    subjects.length > 0 && "This goes by requests alone, so a topic or a declared consumer may still need one. ",
    next && `Subjects after ${next} were not looked at. “registry usage --unused-for” looks at all.`,
  ]);
}

/** @returns {HTMLElement} */
export function attention() {
  const period = param("unusedFor") ?? "90d";
  const choice = h("nav", { class: "row chips", "aria-label": "Unused for" },
    periods.map((unusedFor) => h("a", { href: link("./", { unusedFor }), "aria-current": unusedFor === period && "true" }, unusedFor)));
  return h("section", { class: "attention", "aria-label": "What needs attention" },
    card("Recent refusals", h("a", { href: "refusals" }, "All refusals"), later(recentRefusals)),
    card("Sunsets with users", null, later(sunsetsInUse)),
    card("Unused subjects", choice, later(() => unusedSubjects(period))));
}
