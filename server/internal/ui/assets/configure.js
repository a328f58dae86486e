// Changing a subject's own mode and policy. Like every change of a setting, these are
// refused if someone else has changed one since the page read them.

import { askToSave, button } from "./actions.js";
import { link } from "./address.js";
import { call, subjectPath } from "./api.js";
import { h } from "./dom.js";
import { JSONBox } from "./jsonbox.js";
import { select } from "./parts.js";
import { scopeName } from "./scopes.js";

/** Sets one of a subject's own settings, or without a body removes it. @param {Settings} settings @param {string} collection @param {object} [body] @returns {Promise<void>} */
export async function saveSetting({ subject, digest }, collection, body) {
  await call(body ? "PUT" : "DELETE", link(subjectPath(subject, "", collection), { ifSettings: digest }), body);
  location.reload();
}

/** A read-only subject takes no change but one of its mode. @param {Settings} settings @returns {boolean} */
export const isReadOnly = ({ mode }) => mode.value.startsWith("READONLY");

/** @param {Settings} settings @returns {Promise<void>} */
function changeMode(settings) {
  const { subject, mode } = settings;
  /** @type {[string, string][]} */
  const choices = [["READWRITE", "READWRITE: it takes changes"], ["READONLY", "READONLY: it refuses every change"]];
  if (mode.scope === subject) choices.push(["", "Inherit the mode of its context"]);
  const choice = select("mode", choices, isReadOnly(settings) ? "READONLY" : "READWRITE");
  const form = [
    h("label", "", "Mode", choice),
    h("p", "muted small", `It is ${mode.value} now. Clients can read in every mode. The history can undo this.`),
  ];
  return askToSave(`Change the mode of ${subject}`, form, "Set the mode", () => saveSetting(settings, "mode", choice.value ? { mode: choice.value } : undefined));
}

/** @param {string} value @param {string} example @returns {HTMLInputElement} */
const textBox = (value, example) => h("input", { value, placeholder: `such as ${example}`, autocomplete: "off", spellcheck: "false" });

/** @param {HTMLInputElement} box @returns {string[]} */
const words = (box) => box.value.split(/[\s,]+/).filter(Boolean);

/** @param {Settings} settings @returns {Promise<void>} */
function changePolicy(settings) {
  const { subject, policy: { value, scope } } = settings;
  const own = scope === subject;
  const refuse = textBox(value.refuse?.join(", ") ?? "", "time-unit-changed, consumer-cannot-read");
  const tables = textBox(value.tables?.join(", ") ?? "", "iceberg-v2");
  const notice = textBox(value.notice ?? "", "30d");
  const floor = new JSONBox("Floor", own ? value.floor : undefined); // A wider policy's floor binds the subject in any case.
  const remove = h("input", { type: "checkbox" });
  const form = [
    !own && scope !== undefined && h("p", "small", `The subject gets a policy of its own, and so no longer follows that of ${scopeName(scope, subject)}.`),
    h("label", "", "Warnings that refuse a schema", refuse),
    h("label", "", "Tables that must take each version", tables),
    h("label", "", "Notice before a removal", notice),
    floor.element,
    own && h("label", "inline", remove, "Remove this policy, so that a wider one applies"),
  ];
  const edited = () => ({ ...value, refuse: words(refuse), tables: words(tables), notice: notice.value.trim(), floor: floor.value });
  return askToSave(`Edit the policy of ${subject}`, form, "Save the policy", () => saveSetting(settings, "ext/v1/policies", remove.checked ? undefined : edited()));
}

/** @param {Settings} settings @returns {HTMLElement} */
export const modeButton = (settings) => button("Change the mode", "compact", () => changeMode(settings));

/** A policy's scope that ends in a star is a prefix, so such a subject can have none of its own. @param {Settings} settings @returns {Child} */
export const policyButton = (settings) => !settings.subject.endsWith("*") && button("Edit the policy", "compact", () => changePolicy(settings));
