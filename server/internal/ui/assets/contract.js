// The metadata and rules of one version.

import { h } from "./dom.js";
import { badge, card, facts, nothing, table, tags } from "./parts.js";

/** @param {Metadata} metadata @returns {Child} */
function metadataList({ properties = {}, tags: tagged = {}, sensitive = [] }) {
  /** @type {[string, Child][]} */
  const pairs = [];
  for (const [name, value] of Object.entries(properties)) pairs.push([name, sensitive.includes(name) ? badge("warn", "sensitive, not shown") : value]);
  for (const [path, names] of Object.entries(tagged)) pairs.push([path, tags(names)]);
  return pairs.length ? facts(pairs) : nothing("This version has no metadata.");
}

/** @param {RuleSet} ruleSet @returns {Child} */
function ruleList({ migrationRules = [], domainRules = [], encodingRules = [] }) {
  const rules = [...migrationRules, ...domainRules, ...encodingRules];
  if (!rules.length) return nothing("This version has no rules.");
  return table("rules", ["Rule", "Type", "Runs on", "Applies"], rules.map((rule) => [
    [h("span", "name", rule.name), " ", rule.disabled && badge("warn", "disabled"), rule.doc && h("div", "muted small", rule.doc)],
    [rule.type, " ", rule.kind?.toLowerCase()], rule.mode, [tags(rule.tags), rule.expr && h("code", "", rule.expr)],
  ]));
}

/** @param {Schema} schema @returns {Child} */
export function contract({ version, metadata = {}, ruleSet = {} }) {
  return [card("Metadata", `Version ${version}`, metadataList(metadata)), card("Rules", `Version ${version}`, ruleList(ruleSet))];
}
