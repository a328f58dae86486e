// The settings in force for a subject, and where each comes from.

import { ask, button } from "./actions.js";
import { call, subjectPath } from "./api.js";
import { jsonBlock } from "./code.js";
import { contract } from "./contract.js";
import { h } from "./dom.js";
import { card, select, table } from "./parts.js";

const levels = ["BACKWARD", "BACKWARD_TRANSITIVE", "FORWARD", "FORWARD_TRANSITIVE", "FULL", "FULL_TRANSITIVE", "NONE"];

/** @param {string | undefined} scope @param {string} subject @returns {string} */
function origin(scope, subject) {
  if (scope === undefined) return "The registry's default";
  if (scope === subject) return "Set on this subject";
  if (scope === "") return "Set on the default context";
  if (scope === ":.__GLOBAL:") return "Set for all contexts";
  return scope.endsWith("*") ? `Set on the prefix ${scope}` : `Set on the context ${scope.slice(1, -1)}`;
}

/** @param {unknown} value @returns {HTMLElement} */
function shown(value) {
  if (Array.isArray(value)) return h("code", "", value.join(", "));
  return typeof value === "object" ? jsonBlock(value) : h("code", "", String(value));
}

/** @param {object} setting @param {string} from @param {string} [prefix] @returns {Child[][]} */
function rows(setting, from, prefix = "") {
  return Object.entries(setting).map(([name, value]) => [h("span", "name", prefix + name), shown(value), h("span", "muted", from)]);
}

/** @param {Settings} settings @returns {Promise<void>} */
async function changeLevel({ subject, config }) {
  const { compatibilityLevel, ...others } = config.value;
  const level = select("level", levels.map((name) => [name, name]), compatibilityLevel);
  const lost = config.scope === subject ? [] : Object.keys(others);
  const question = h("div", "stack tight",
    h("label", "", "Compatibility level", level),
    h("p", "muted small", "It applies to versions registered from now on. The history can undo this."),
    lost.length > 0 && h("p", "small", `The subject gets a config of its own, and so no longer inherits ${lost.join(", ")}.`));
  if (await ask(`Change the level of ${subject}`, question, "Set the level")) {
    await call("PUT", subjectPath(subject, "", "config"), { compatibility: level.value });
    location.reload();
  }
}

/** @param {SubjectPage} page @returns {Child} */
export function settingsTab({ schema, settings }) {
  const { subject, config, mode, policy, floors = [], permissions } = settings;
  const { floor: _, ...demands } = policy.value; // Its floor is among the floors, unless the subject is an exception.
  const policyFrom = origin(policy.scope, subject);
  return [
    card("Settings in force", permissions.includes("configure") && button("Change the level", "compact", () => changeLevel(settings)),
      table("", ["Setting", "Value", "From"], [
        ...rows(config.value, origin(config.scope, subject)),
        ...rows({ mode: mode.value }, origin(mode.scope, subject)),
        ...Object.keys(demands).length ? rows(demands, policyFrom, "policy.") : rows({ policy: "none" }, policyFrom),
        ...floors.flatMap(({ scope, ...floor }) => rows(floor, origin(scope, subject), "floor.")),
      ]),
      h("footer", "muted small", `Your permissions here: ${permissions.join(", ")}.`)),
    schema && contract(schema),
  ];
}
