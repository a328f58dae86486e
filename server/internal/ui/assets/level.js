// Setting a subject's compatibility level, or letting it inherit one again.

import { askToSave, button } from "./actions.js";
import { saveSetting } from "./configure.js";
import { h } from "./dom.js";
import { listed, select } from "./parts.js";
import { scopeName } from "./scopes.js";

const levels = ["BACKWARD", "BACKWARD_TRANSITIVE", "FORWARD", "FORWARD_TRANSITIVE", "FULL", "FULL_TRANSITIVE", "NONE"];
const inherit = "inherit";

/** The choice to inherit, which a subject has only with a config of its own. @param {Settings} settings @returns {[string, string][]} */
function inheritChoice({ subject, config, shadowed }) {
  if (config.scope !== subject || !shadowed) return [];
  const source = shadowed.scope === undefined ? "the registry's default" : scopeName(shadowed.scope, subject);
  return [[inherit, `Inherit ${shadowed.value.compatibilityLevel} from ${source}`]];
}

/** What a choice does to the other keys, since a config applies as a whole. @param {Settings} settings @param {string} choice @returns {string} */
function sideEffect({ subject, config }, choice) {
  const others = listed(Object.keys(config.value).filter((name) => name !== "compatibilityLevel"));
  if (!others) return "";
  if (choice === inherit) return `The subject's own config is removed, and with it ${others}.`;
  return config.scope === subject ? "" : `The subject gets a config of its own, and so no longer inherits ${others}.`;
}

/** @param {Settings} settings @returns {Promise<void>} */
function changeLevel(settings) {
  const { subject, config } = settings;
  /** @type {[string, string][]} */
  const ownLevels = levels.map((name) => [name, name]);
  const level = select("level", [...inheritChoice(settings), ...ownLevels], config.value.compatibilityLevel);
  const warning = h("p", { class: "small", "aria-live": "polite" }, sideEffect(settings, level.value));
  level.addEventListener("input", () => { warning.textContent = sideEffect(settings, level.value); });
  const form = [
    h("label", "", "Compatibility level", level),
    h("p", "muted small", "It applies to versions registered from now on. The history can undo this."),
    warning,
  ];
  const save = () => saveSetting(settings, "config", level.value === inherit ? undefined : { compatibility: level.value });
  return askToSave(`Change the level of ${subject}`, form, "Set the level", save);
}

/** @param {Settings} settings @returns {HTMLElement} */
export const levelButton = (settings) => button("Change the level", "compact", () => changeLevel(settings));
