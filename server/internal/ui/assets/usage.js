// Who has asked for each version of a subject, and on which days.

import { link } from "./address.js";
import { extPath, get } from "./api.js";
import { h, svg } from "./dom.js";
import { badge, counted, firstFew, folded, nothing, table, time } from "./parts.js";

const daysShown = 60;
const day = 24 * 60 * 60 * 1000;
const barWidth = 4, chartHeight = 28;
const clientsShown = 3;

/** The newest versions are listed even without any use. */
const alwaysListed = 5;

/** @param {UsageDay} [requests] @returns {number} */
const total = (requests) => (requests ? requests.producers + requests.consumers + requests.fetchers : 0);

/**
 * One bar for each day up to today. A day on which nobody watched has no bar at all, and a quiet one has a flat bar.
 * @param {VersionUsage} usage @param {number} peak the requests that fill the height @returns {SVGElement}
 */
function chart({ days, watchedSince, version }, peak) {
  const bars = Array.from({ length: daysShown }, (_, i) => {
    const date = new Date(Date.now() - (daysShown - 1 - i) * day).toISOString().slice(0, 10);
    const count = total(days.find((requests) => requests.date === date));
    if (count === 0 && date < watchedSince.slice(0, 10)) return null;
    const height = count === 0 ? 1 : Math.max(3, chartHeight * count / peak);
    const shape = { x: i * barWidth, y: chartHeight - height, width: barWidth - 1, height, class: count > 0 && "used" };
    return svg("rect", shape, svg("title", {}, `${date}: ${counted(count, "request")}`));
  });
  const label = `Requests for version ${version} on each of the last ${daysShown} days`;
  return svg("svg", { class: "days", role: "img", "aria-label": label, viewBox: `0 0 ${daysShown * barWidth} ${chartHeight}` }, bars);
}

/** @param {UsageClient} client @param {string} [role] @returns {HTMLElement} */
function clientLine({ kind, name, userAgent, lastSeen, shared, onlyRegistered }, role) {
  const remarks = [role, kind === "unverified" && "unverified", onlyRegistered && "only registered it", shared && "perhaps for another subject", userAgent];
  return h("div", "", name ?? "A client without a login", " ",
    h("span", "muted small", remarks.map((remark) => remark && `${remark}, `), time(lastSeen)));
}

/** @param {HTMLElement[]} lines @returns {Child} */
const clientList = (lines) => (lines.length > 0 ? firstFew(lines, clientsShown) : h("span", "muted", "none seen"));

/** @param {string} subject @param {VersionUsage} usage @param {number} peak @returns {Child[]} */
function row(subject, usage, peak) {
  const { version, deleted, count, unlisted, lastSeen, watchedSince, producers, consumers, fetchers } = usage;
  const summary = lastSeen ? [`${counted(count, "request")}, last `, time(lastSeen)] : ["No use seen since ", time(watchedSince)];
  return [
    [h("a", { class: "name", href: link("fields", { subject, version }) }, version), " ", deleted && badge("bad", "soft-deleted")],
    [chart(usage, peak), h("div", "muted small", summary, unlisted ? `. The clients of ${counted(unlisted, "request")} are no longer listed.` : "")],
    clientList(producers.map((client) => clientLine(client))),
    clientList([...consumers.map((client) => clientLine(client)), ...fetchers.map((client) => clientLine(client, "fetched by subject"))]),
  ];
}

/** @param {string} subject @returns {Promise<Child>} */
export async function usageTable(subject) {
  /** @type {SubjectUsage} */
  const { off, since, versions } = await get(extPath(subject, "usage"));
  if (off) return nothing("This registry keeps no usage, so who produces and reads this subject is unknown.");
  const peak = versions.flatMap(({ days }) => days).reduce((most, requests) => Math.max(most, total(requests)), 1);
  const newestFirst = versions.toReversed();
  const listed = newestFirst.filter(({ count }, i) => i < alwaysListed || count > 0);
  const quiet = newestFirst.slice(alwaysListed).filter(({ count }) => count === 0);
  /** @param {VersionUsage[]} some @returns {Child} */
  const rows = (some) => table("usage", ["Version", `Last ${daysShown} days`, "Producers", "Readers"], some.map((usage) => row(subject, usage, peak)));
  return h("div", "",
    rows(listed),
    quiet.length > 0 && h("footer", "", folded(`${counted(quiet.length, "older version")} with no use seen`, () => rows(quiet))),
    h("footer", "muted small", "Watched since ", time(since), ", so earlier days are blank. Clients cache schemas, and one that has run for longer is not seen."));
}
