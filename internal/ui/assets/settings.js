// The settings in force for a subject, and the contract of one version.

import { badge, card, facts, h, nothing, table, tags } from "./dom.js";

/** @param {string | undefined} scope @param {string} subject @returns {string} */
function origin(scope, subject) {
  if (scope === undefined) return "The registry's default";
  if (scope === subject) return "Set on this subject";
  if (scope === "") return "Set on the default context";
  if (scope === ":.__GLOBAL:") return "Set for all contexts";
  return scope.endsWith("*") ? `Set on the prefix ${scope}` : `Set on the context ${scope.slice(1, -1)}`;
}

/** @param {object} setting @param {string} from @param {string} [prefix] @returns {Child[][]} */
function rows(setting, from, prefix = "") {
  return Object.entries(setting).map(([name, value]) => [
    h("span", "name", prefix + name), h("code", "", typeof value === "string" ? value : JSON.stringify(value)), h("span", "muted", from),
  ]);
}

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
  return table(["Rule", "Type", "Runs on", "Applies"], rules.map((rule) => [
    [h("span", "name", rule.name), " ", rule.disabled && badge("warn", "disabled"), rule.doc && h("div", "muted small", rule.doc)],
    `${rule.type} ${rule.kind.toLowerCase()}`, rule.mode, [tags(rule.tags), rule.expr && h("code", "", rule.expr)],
  ]));
}

/** @param {SubjectPage} page @returns {Child} */
export function settingsTab({ schema, settings: { config, mode, policy, permissions } }) {
  const { subject } = schema;
  return [
    card("Settings in force", `You may: ${permissions.join(", ")}`, table(["Setting", "Value", "From"], [
      ...rows(config.value, origin(config.scope, subject)),
      ...rows({ mode: mode.value }, origin(mode.scope, subject)),
      ...policy.scope === undefined ? rows({ policy: "none" }, origin(undefined, subject)) : rows(policy.value, origin(policy.scope, subject), "policy."),
    ])),
    card("Metadata", `Version ${schema.version}`, metadataList(schema.metadata ?? {})),
    card("Rules", `Version ${schema.version}`, ruleList(schema.ruleSet ?? {})),
  ];
}
