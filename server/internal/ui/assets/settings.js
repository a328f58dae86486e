// The settings in force for a subject, and where each comes from.

import { isReadOnly, modeButton, policyButton } from "./configure.js";
import { configuredContract, versionContract } from "./contract.js";
import { h } from "./dom.js";
import { levelButton } from "./level.js";
import { card, listed, notice, table } from "./parts.js";
import { origin, scopeName, splitSubject } from "./scopes.js";

/** @param {object} setting @param {string} from @param {string} [prefix] @returns {Child[][]} */
function rows(setting, from, prefix = "") {
  return Object.entries(setting).map(([name, value]) => [
    h("span", "name", prefix + name), h("code", "", [value ?? []].flat().join(", ") || "none"), h("span", "muted", from),
  ]);
}

/** Metadata and rules have cards of their own. @param {Settings} settings @returns {Child[][]} */
function configRows({ subject, config, defaultLevel }) {
  const { compatibilityLevel, defaultMetadata, overrideMetadata, defaultRuleSet, overrideRuleSet, ...options } = config.value;
  return [
    ...rows({ compatibilityLevel }, origin(defaultLevel ? undefined : config.scope, subject)),
    ...rows(options, origin(config.scope, subject)),
  ];
}

/** Configs are never merged, which surprises those who set one key. @param {Settings} settings @returns {Child} */
function shadowNotice({ subject, config, shadowed, defaultLevel }) {
  if (config.scope === undefined || shadowed?.scope === undefined) return null;
  const own = scopeName(config.scope, subject), wider = scopeName(shadowed.scope, subject);
  const level = config.value.compatibilityLevel, widerLevel = shadowed.value.compatibilityLevel;
  const lost = Object.keys(shadowed.value).filter((name) => !(name in config.value));
  const rule = `The config of ${own} replaces that of ${wider} as a whole.`;
  const others = lost.length > 0 && ` It does not inherit ${listed(lost)}.`;
  if (!defaultLevel || level === widerLevel) return others && notice("plain", "Not everything is inherited.", rule, others);
  return notice("warn", `The level is ${level}, not ${widerLevel}.`, rule, " It sets no level, so the registry's default applies.", others);
}

/** @param {SubjectPage} page @returns {Promise<Child>} */
export async function settingsTab(page) {
  const { settings } = page;
  const { subject, mode, policy, floors = [], permissions } = settings;
  const { floor: _, ...demands } = policy.value; // Its floor is among the floors, unless the subject is an exception.
  const policyFrom = origin(policy.scope, subject);
  const nameless = splitSubject(subject).name === "";
  const mayConfigure = permissions.includes("configure") && !nameless, writable = !isReadOnly(settings);
  const mayRegister = permissions.includes("write") && mode.value === "READWRITE" && page.schema?.version === settings.latestVersion;
  return [
    nameless && notice("warn", "This subject has no name.", `Its settings are those of ${scopeName(subject, subject)}, so they are not changed here.`),
    shadowNotice(settings),
    card("Settings in force", mayConfigure && [writable && [levelButton(settings), policyButton(settings)], modeButton(settings)],
      table("", ["Setting", "Value", "From"], [
        ...configRows(settings),
        ...rows({ mode: mode.value }, origin(mode.scope, subject)),
        ...Object.keys(demands).length ? rows(demands, policyFrom, "policy.") : rows({ policy: "none" }, policyFrom),
        ...floors.flatMap(({ scope, ...floor }) => rows(floor, origin(scope, subject), "floor.")),
      ]),
      h("footer", "muted small", `Your permissions here: ${permissions.join(", ")}.`)),
    page.schema && await versionContract({ ...page, schema: page.schema }, mayRegister),
    configuredContract(page, mayConfigure && writable),
  ];
}
