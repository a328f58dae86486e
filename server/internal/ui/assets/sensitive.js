// Metadata values that are marked as sensitive, which the page shows nowhere.

import { badge } from "./parts.js";

/** What stands for such a value in a text. The registry's diffs and summaries use it too. */
const placeholder = "(sensitive)";

/** @returns {HTMLElement} */
export const hiddenValue = () => badge("warn", "sensitive, not shown");

/** A property is hidden if anything around it marks it. @param {Settings} settings @param {(Metadata | undefined)[]} others @returns {Set<string>} */
export function sensitiveNames(settings, ...others) {
  return new Set([settings, ...others].flatMap((source) => source?.sensitive ?? []));
}

/** @param {Metadata} metadata @param {(name: string, value: string) => string} replace @returns {Metadata} */
function withValues(metadata, replace) {
  if (!metadata?.properties) return metadata;
  const entries = Object.entries(metadata.properties).map(([name, value]) => [name, replace(name, value)]);
  return { ...metadata, properties: Object.fromEntries(entries) };
}

/** @param {Metadata} metadata @param {Set<string>} names @returns {Metadata} */
export const masked = (metadata, names) => withValues(metadata, (name, value) => (names.has(name) ? placeholder : value));

/** Puts back each value whose placeholder was left as it is. @param {Metadata} edited @param {Metadata} [original] @returns {Metadata} */
export function unmasked(edited, original) {
  const values = new Map(Object.entries(original?.properties ?? {}));
  return withValues(edited, (name, value) => {
    const restored = value === placeholder ? values.get(name) : value;
    if (restored === undefined) throw new Error(`The property “${name}” had no hidden value. Write its value in place of “${placeholder}”.`);
    return restored;
  });
}
