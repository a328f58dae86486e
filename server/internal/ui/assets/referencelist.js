// The references of a schema that is being edited.

import { button } from "./actions.js";
import { fill, h } from "./dom.js";

export class ReferenceList {
  #rows = h("div", "stack tight");
  #summary = h("summary", "");
  #add = button("Add a reference", "compact", () => {
    const row = this.#row({ name: "", subject: "", version: 1 });
    this.#rows.append(row);
    row.querySelector("input")?.focus();
  });

  /** It sends an input event for every change. */
  element = h("details", "references", this.#summary, h("div", "stack tight", this.#rows, h("div", "", this.#add)));

  /** @param {Reference[]} references */
  constructor(references) {
    this.value = references;
    this.element.addEventListener("input", () => this.#count());
  }

  /** The rows that name a subject. @returns {Reference[]} */
  get value() {
    return [...this.#rows.children].map((row) => {
      const [name, subject, version] = [...row.querySelectorAll("input")].map((input) => input.value);
      return { name, subject, version: Number(version) };
    }).filter(({ subject }) => subject);
  }

  set value(references) {
    fill(this.#rows, references.map((reference) => this.#row(reference)));
    this.#count();
  }

  /** @returns {void} */
  #count() {
    this.#summary.textContent = `References (${this.value.length})`;
  }

  /** @param {Reference} reference @returns {HTMLElement} */
  #row({ name, subject, version }) {
    const row = h("div", "reference",
      h("label", "", "Imported name", h("input", { value: name })),
      h("label", "", "Its subject", h("input", { value: subject })),
      h("label", "", "Version", h("input", { value: version, type: "number" })),
      button("Remove", "", () => {
        row.remove();
        this.#add.focus();
        this.element.dispatchEvent(new Event("input"));
      }));
    return row;
  }
}
