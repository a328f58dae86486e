// A rule of a contract: whether it runs, when, and what its failure does.

import { h } from "./dom.js";
import { badge, tags } from "./parts.js";

/** @type {Record<string, string>} */
const occasions = {
  WRITE: "On write", READ: "On read", WRITEREAD: "On write and read",
  UPGRADE: "On upgrade", DOWNGRADE: "On downgrade", UPDOWN: "On upgrade and downgrade",
};

/** The actions that Confluent's clients bring. Any other is the application's own. */
const failureEffects = new Map([["ERROR", "the record is rejected"], ["NONE", "the record passes"], ["DLQ", "the record goes to a dead-letter topic"]]);

/** @param {RuleSet} [ruleSet] @returns {Rule[]} */
export function rulesOf({ migrationRules = [], domainRules = [], encodingRules = [] } = {}) {
  return [...migrationRules, ...domainRules, ...encodingRules];
}

/** @param {Rule} rule @param {string} enableAt @returns {Child} */
function status({ disabled }, enableAt) {
  /** @param {string} label @param {string} reason @returns {Child} */
  const idle = (label, reason) => [badge("warn", label), h("div", "muted small", reason)];
  if (disabled) return idle("never runs", "It is disabled.");
  if (enableAt === "NONE") return idle("never runs", "enableAt is NONE.");
  if (enableAt === "ALL" || enableAt === "CLIENT") return badge("good", "runs in clients");
  return idle("not in clients", `enableAt is ${enableAt}, and this registry runs no rule.`);
}

/** A rule that runs both ways may name an action for each. @param {Rule} rule @returns {string[]} */
function failureLines({ mode, onFailure = "ERROR" }) {
  const actions = onFailure.split(",");
  const ways = mode === "UPDOWN" ? ["upgrade", "downgrade"] : ["write", "read"];
  return actions.map((action, i) => {
    const occasion = actions.length === 2 ? `If it fails on ${ways[i]}` : "If it fails";
    return `${occasion}, ${failureEffects.get(action) ?? "a custom action runs"} (${action}).`;
  });
}

export const ruleHeadings = ["Rule", "Acts", "Applies", "From"];

/** @param {Rule} rule @param {string | undefined} enableAt that of its rule set @param {string} from @returns {Child[]} */
export function ruleRow(rule, enableAt, from) {
  const { name, type, kind, mode = "WRITEREAD", doc, expr, params = {}, onSuccess } = rule;
  const conduct = [`${occasions[mode]}.`, ...failureLines(rule), onSuccess && `If it succeeds: ${onSuccess}.`];
  return [
    [h("span", "name", name), h("div", "muted small", type, " ", kind?.toLowerCase()), doc && h("div", "small", doc)],
    [status(rule, enableAt ?? "ALL"), h("div", "small", conduct.filter(Boolean).join(" "))],
    [
      tags(rule.tags), expr && h("code", "", expr),
      Object.entries(params).map(([key, value]) => h("div", "", h("code", "", h("span", "muted", `${key} = `), value))),
    ],
    h("span", "muted", from),
  ];
}
