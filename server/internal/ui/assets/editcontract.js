// Editing metadata and rules: those of the latest version, and those that the config adds to new ones.

import { askToSave, button } from "./actions.js";
import { link } from "./address.js";
import { call, extPath, get, subjectPath } from "./api.js";
import { saveSetting } from "./configure.js";
import { h } from "./dom.js";
import { JSONBox } from "./jsonbox.js";
import { notice } from "./parts.js";
import { scopeName } from "./scopes.js";
import { masked, sensitiveNames, unmasked } from "./sensitive.js";

const metadataExample = '{"properties": {"owner": "checkout"}}';

/**
 * A box that shows sensitive values masked, and gives them back as they were.
 * @param {string} label @param {Metadata | undefined} metadata @param {Set<string>} sensitive @param {string} [example]
 * @returns {{element: HTMLElement, value: Metadata | undefined}}
 */
function metadataBox(label, metadata, sensitive, example) {
  const box = new JSONBox(label, metadata && masked(metadata, sensitive), example);
  return {
    element: box.element,
    get value() {
      return box.value && unmasked(box.value, metadata);
    },
  };
}

/** @param {Set<string>} sensitive @returns {Child} */
const maskHint = (sensitive) => sensitive.size > 0 && h("p", "muted small", "A value that you leave as “(sensitive)” stays what it is.");

/** A version never changes, so this registers its schema again. @param {VersionPage} page @param {Set<string>} sensitive @returns {Promise<void>} */
async function editVersion({ subject, versions, schema }, sensitive) {
  const { version, schemaType, references } = schema;
  /** @type {Original} */
  const { kept, text, path, language, normalize } = await get(extPath(subject, "source"), { version });
  // The registry keeps a source only with the text that it gives, and the page cannot translate one.
  const texts = kept && !language ? { schema: text, authorSource: { path } } : { schema: schema.schema };
  const metadata = metadataBox("Metadata", schema.metadata, sensitive, metadataExample);
  const rules = new JSONBox("Rules", schema.ruleSet);
  const form = [
    h("p", "muted small", `This registers the schema of version ${version} as a new version. The config's defaults and overrides still apply.`),
    language && notice("warn", `The new version will lack the ${language} source.`, "To keep that, register the file with the command."),
    metadata.element, rules.element, maskHint(sensitive),
  ];
  await askToSave(`Edit the metadata and rules of ${subject}`, form, "Register", async () => {
    // What is left out would be inherited, so an emptied box is sent as an empty object.
    const contract = { metadata: metadata.value ?? (schema.metadata && {}), ruleSet: rules.value ?? (schema.ruleSet && {}) };
    const address = link(subjectPath(subject, "/versions"), { ifLatest: version, normalize: language ? null : normalize });
    const body = { schemaType, references, ...texts, ...contract };
    /** @type {Schema} */
    const found = await call("POST", address, body);
    if (found.version === version) throw new Error(`Nothing has changed: version ${version} has these metadata and rules.`);
    // An earlier version has this very contract. Only a request that names the next number gets a new one.
    if (found.version < version) await call("POST", address, { ...body, version: (versions.at(-1)?.number ?? version) + 1 });
    location.assign(link("settings", { subject }));
  });
}

/** A subject's first config replaces the one that it inherits, so it starts as a copy. @param {Settings} settings @returns {object} */
function inheritedOptions({ subject, config, defaultLevel }) {
  if (config.scope === undefined || config.scope === subject) return {};
  const { compatibilityLevel, alias, aliasForDeks, ...options } = config.value;
  return { ...options, compatibility: defaultLevel ? undefined : compatibilityLevel };
}

/** @param {Settings} settings @param {Set<string>} sensitive @returns {Promise<void>} */
function editConfigured(settings, sensitive) {
  const { subject, config: { value, scope } } = settings;
  const boxes = {
    defaultMetadata: metadataBox("Default metadata", value.defaultMetadata, sensitive, metadataExample),
    overrideMetadata: metadataBox("Override metadata", value.overrideMetadata, sensitive),
    defaultRuleSet: new JSONBox("Default rules", value.defaultRuleSet),
    overrideRuleSet: new JSONBox("Override rules", value.overrideRuleSet),
  };
  const source = scope === undefined ? "the registry's defaults" : `the config of ${scopeName(scope, subject)}`;
  const form = [
    h("p", "muted small", "These apply to versions registered from now on. The history can undo this."),
    scope !== subject && h("p", "small", `The subject gets its own copy of ${source}, and no longer follows changes to its context's config.`),
    Object.values(boxes).map((box) => box.element), maskHint(sensitive),
  ];
  const edited = () => Object.fromEntries(Object.entries(boxes).map(([name, box]) => [name, box.value ?? null]));
  return askToSave(`Edit what each new version of ${subject} gets`, form, "Save", () => saveSetting(settings, "config", { ...inheritedOptions(settings), ...edited() }));
}

/** @param {VersionPage} page @param {Set<string>} sensitive @returns {HTMLElement} */
export const versionContractButton = (page, sensitive) => button("Edit metadata and rules", "compact", () => editVersion(page, sensitive));

/** @param {SubjectPage} page @returns {HTMLElement} */
export function configuredContractButton({ settings, schema }) {
  return button("Edit defaults and overrides", "compact", () => editConfigured(settings, sensitiveNames(settings, schema?.metadata)));
}
