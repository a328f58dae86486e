// Metadata and rules: those of one version, and those that the config adds to new ones.

import { codes, extPath, get, subjectPath, tolerating } from "./api.js";
import { h } from "./dom.js";
import { configuredContractButton, versionContractButton } from "./editcontract.js";
import { card, nothing, table, tags } from "./parts.js";
import { ruleHeadings, ruleRow, rulesOf } from "./rules.js";
import { scopeName } from "./scopes.js";
import { hiddenValue, sensitiveNames } from "./sensitive.js";

/** @typedef {{label: string, metadata?: Metadata, ruleSet?: RuleSet}} Layer a contract, or a part of one, with the name of its source */

/** The layers of a config, the one that wins first. @param {Settings} settings @returns {Layer[]} */
function configLayers({ subject, config: { value, scope = "" } }) {
  const owner = scopeName(scope, subject);
  return [
    { label: `Override of ${owner}`, metadata: value.overrideMetadata, ruleSet: value.overrideRuleSet },
    { label: `Default of ${owner}`, metadata: value.defaultMetadata, ruleSet: value.defaultRuleSet },
  ];
}

/** @typedef {(find: (layer: Layer) => unknown) => string} Tracer names the source of what find picks from a layer */

/** @param {Metadata | undefined} metadata @param {Set<string>} sensitive @param {Tracer} trace @returns {Child[][]} */
function metadataRows({ properties = {}, tags: tagged = {} } = {}, sensitive, trace) {
  /** @param {string} name @param {Child} value @param {string} from @returns {Child[]} */
  const row = (name, value, from) => [h("span", "name", name), value, h("span", "muted", from)];
  return [
    ...Object.entries(properties).map(([name, value]) =>
      row(name, sensitive.has(name) ? hiddenValue() : value, trace((layer) => layer.metadata?.properties?.[name]))),
    ...Object.entries(tagged).map(([path, names]) => row(path, tags(names), trace((layer) => layer.metadata?.tags?.[path]))),
  ];
}

/** @param {RuleSet | undefined} ruleSet @param {string | undefined} enableAt @param {Tracer} trace @returns {Child[][]} */
function ruleRows(ruleSet, enableAt, trace) {
  return rulesOf(ruleSet).map((rule) => ruleRow(rule, enableAt, trace((layer) => rulesOf(layer.ruleSet).find(({ name }) => name === rule.name))));
}

/** @param {Child[][]} rows @returns {Child} */
const metadataTable = (rows) => table("", ["Property or path", "Value", "From"], rows);

/**
 * A registration merges its layers and keeps no record of them. So they are read
 * again: the config as it was at that moment, and the version before.
 * @param {VersionPage} page @returns {Promise<{past?: Settings, layers: Layer[]}>}
 */
async function layersOf({ subject, versions, schema }) {
  const earlier = versions.findLast(({ number }) => number < schema.version)?.number;
  const justAfter = new Date(schema.ts + 1).toISOString();
  /** @type {[Settings | undefined, Schema | undefined]} */
  const [past, previous] = await Promise.all([
    get(extPath(subject, "settings"), { asOf: justAfter }).catch(tolerating(codes.erased)),
    earlier === undefined ? undefined : get(subjectPath(subject, `/versions/${earlier}`), { deleted: true }),
  ]);
  const carried = { label: `As in version ${earlier}`, metadata: previous?.metadata, ruleSet: previous?.ruleSet };
  return { past, layers: [...past ? configLayers(past) : [], carried] };
}

/** @param {VersionPage} page @param {boolean} editable @returns {Promise<Child>} */
export async function versionContract(page, editable) {
  const { version, metadata, ruleSet } = page.schema;
  /** @param {Set<string>} sensitive @returns {Child} */
  const aside = (sensitive) => [`Version ${version}`, editable && versionContractButton(page, sensitive)];
  if (!metadata && !ruleSet) return card("Metadata and rules", aside(new Set()), nothing("This version has neither."));
  const { past, layers } = await layersOf(page);
  const own = { label: "This version", metadata, ruleSet };
  /** @type {Tracer} */
  const trace = (find) => (layers.find((layer) => JSON.stringify(find(layer)) === JSON.stringify(find(own))) ?? own).label;
  const sensitive = sensitiveNames(page.settings, past, metadata);
  const properties = metadataRows(metadata, sensitive, trace);
  const rules = ruleRows(ruleSet, ruleSet?.enableAt, trace);
  return [
    card("Metadata", aside(sensitive), properties.length ? metadataTable(properties) : nothing("This version has no metadata.")),
    card("Rules", `Version ${version}`, rules.length ? table("rules", ruleHeadings, rules) : nothing("This version has no rules."),
      ruleSet?.enableAt && h("footer", "muted small", `enableAt is ${ruleSet.enableAt}. From: ${trace((layer) => layer.ruleSet?.enableAt)}.`)),
  ];
}

/** @param {SubjectPage} page @param {boolean} editable @returns {Child} */
export function configuredContract(page, editable) {
  const { settings, schema } = page;
  const layers = configLayers(settings);
  const title = "Added to each new version", aside = ["By the config in force", editable && configuredContractButton(page)];
  if (!layers.some(({ metadata, ruleSet }) => metadata || ruleSet)) return editable && card(title, aside, nothing("The config adds no metadata and no rules."));
  const sensitive = sensitiveNames(settings, schema?.metadata);
  const enableAt = layers.find(({ ruleSet }) => ruleSet?.enableAt)?.ruleSet?.enableAt;
  const properties = layers.flatMap(({ metadata, label }) => metadataRows(metadata, sensitive, () => label));
  const rules = layers.flatMap(({ ruleSet, label }) => ruleRows(ruleSet, enableAt, () => label));
  const marked = [...new Set(layers.flatMap(({ metadata }) => metadata?.sensitive ?? []))];
  return card(title, aside,
    metadataTable(properties),
    table("rules", ruleHeadings, rules),
    h("footer", "muted small",
      "A default gives way to what the version has or inherits, and an override wins over it.",
      enableAt && ` enableAt is ${enableAt}.`,
      marked.length > 0 && ` Marked as sensitive: ${marked.join(", ")}.`));
}
