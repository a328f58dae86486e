// Boxes in which a value is edited as JSON.

import { jsonText } from "./code.js";
import { h } from "./dom.js";

/** @template T @param {string} label @param {string} text @returns {T | undefined} */
export function parsed(label, text) {
  try {
    return text.trim() ? JSON.parse(text) : undefined;
  } catch (error) {
    throw new Error(`The box “${label}” does not hold JSON: ${error instanceof Error ? error.message : error}`);
  }
}

/** @param {string} label @param {string} text @param {string} placeholder @returns {HTMLTextAreaElement} */
export function jsonArea(label, text, placeholder) {
  const rows = Math.min(Math.max(text.split("\n").length, 2), 12);
  return h("textarea", { "aria-label": label, rows, placeholder, spellcheck: "false", autocapitalize: "off" }, text);
}

/** A labelled box. It is folded away while it has no value, unless an example invites one. @template T */
export class JSONBox {
  #label;
  #area;

  /** @param {string} label @param {T | undefined} value @param {string} [example] */
  constructor(label, value, example) {
    this.#label = label;
    this.#area = jsonArea(label, value ? jsonText(value) : "", example ?? "JSON, or empty for none");
    this.element = h("details", { open: Boolean(value ?? example) }, h("summary", "", label), this.#area);
  }

  /** @returns {T | undefined} */
  get value() {
    return parsed(this.#label, this.#area.value);
  }
}
