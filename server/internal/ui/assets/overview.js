// A subject's first view: what it is, who owns it, who uses it, and whether it is going away.

import { link } from "./address.js";
import { extPath, get } from "./api.js";
import { h } from "./dom.js";
import { badge, card, counted, gapNotice, nothing, table, time } from "./parts.js";
import { hiddenValue, sensitiveNames } from "./sensitive.js";
import { later } from "./slot.js";
import { sunsetNotices } from "./sunsets.js";
import { usageTable } from "./usage.js";

/** The schema's own description, which in Protobuf and Avro IDL is a comment of its source. @param {VersionPage} page @returns {Promise<Child>} */
async function description({ subject, schema: { version } }) {
  /** @type {Fields} */
  const { root, members, records, truncated } = await get(extPath(subject, "fields"), { version });
  const top = members.records?.length === 1 ? records[members.records[0]] : undefined;
  const fields = records.flatMap((record) => record.fields);
  const size = `${truncated ? "at least " : ""}${counted(fields.length, "field")}, ${fields.filter(({ doc }) => doc).length.toLocaleString("en")} documented`;
  return h("div", "stack tight",
    h("div", "", h("code", "name", top?.name ?? root), " ", fields.length > 0 && h("a", { class: "small", href: link("fields", { subject, version }) }, size)),
    top?.doc ? h("p", "told", top.doc) : h("p", "muted", "The schema has no description of itself."));
}

/** The properties of the version shown, with the owner first. @param {VersionPage} page @returns {HTMLElement} */
function properties({ settings, schema: { metadata } }) {
  const sensitive = sensitiveNames(settings, metadata);
  const { owner, ...others } = metadata?.properties ?? {};
  /** @param {string} name @param {string} value @returns {Child} */
  const shown = (name, value) => (sensitive.has(name) ? hiddenValue() : value);
  return h("dl", "",
    h("dt", "", "Owner"),
    h("dd", owner ? "name" : "muted", owner ? shown("owner", owner) : "This version's metadata has no property “owner”."),
    Object.entries(others).map(([name, value]) => [h("dt", "", name), h("dd", "", shown(name, value))]));
}

/** @param {Retained} retained @returns {Child[]} */
function topicRow({ topic, cluster, part, version, records, atMost, groups = [], moreGroups, groupsUnknown, scanned }) {
  const behind = [...groups, moreGroups && "more", groupsUnknown && "some whose offsets could not be read"].filter(Boolean).join(", ");
  return [
    [h("span", "name", topic), h("div", "muted small", `${part}s, in the cluster ${cluster}`)],
    version,
    `${atMost ? "at most " : ""}${records.toLocaleString("en")}`,
    behind || h("span", "muted", "no group that the scan saw"),
    time(scanned),
  ];
}

/** @param {string} subject @returns {Promise<Child>} */
async function retainedTopics(subject) {
  /** @type {Retention} */
  const { topics, scanned, oldest, gaps = [] } = await get(extPath(subject, "topics"));
  if (!oldest) return nothing("No topic has been scanned, so nothing is known. ", h("code", "", "registry scan"), " counts the records.");
  return h("div", "",
    topics.length === 0 && nothing("No scanned topic holds its records."),
    table("topics", ["Topic", "Version", "Records", "Not yet read by", "Scanned"], topics.map(topicRow)),
    gapNotice("warn", "The scans are incomplete.", gaps.map((gap) => `Records may be missing here, because ${gap}.`)),
    h("footer", "muted small", `The scans cover ${counted(scanned, "topic")}, and the oldest is from `, time(oldest), ". Later records are not counted."));
}

/** @param {DeclaredConsumer} consumer @returns {Child[]} */
function consumerRow({ name, version, contact, owner, declared, expires }) {
  const expired = expires !== undefined && Date.parse(expires) <= Date.now();
  return [
    [h("span", "name", name), " ", expired && badge("warn", "expired")],
    version ? `Version ${version}` : "A schema of its own",
    contact,
    [`By ${owner}, `, time(declared), expires && h("div", "muted small", "Until ", time(expires))],
  ];
}

/** @param {string} subject @returns {Promise<Child>} */
async function declaredConsumers(subject) {
  /** @type {DeclaredConsumer[]} */
  const withPrefix = await get("ext/v1/consumers", { subjectPrefix: subject });
  const consumers = withPrefix.filter((consumer) => consumer.subject === subject);
  if (consumers.length === 0) return nothing("Nobody has declared one. A team does so with ", h("code", "", "registry consume"), ", and a change that would break it is then warned of.");
  return h("div", "", table("", ["Consumer", "Reads with", "Contact", "Declared"], consumers.map(consumerRow)));
}

/** Each part fills in on its own, so one whose evidence cannot be read hides no other. @param {VersionPage} page @returns {Child} */
export function overviewTab(page) {
  const { subject } = page.settings;
  return [
    later(() => sunsetNotices(subject)),
    card("About", `Version ${page.schema.version}`, h("div", "padded columns", later(() => description(page)), properties(page))),
    card("Usage by version", null, later(() => usageTable(subject))),
    card("Topics that hold its records", null, later(() => retainedTopics(subject))),
    card("Declared consumers", null, later(() => declaredConsumers(subject))),
  ];
}
