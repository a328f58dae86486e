// All that a registration sends, as fields to edit: format, text, references, metadata and rules.

import { editable, jsonText, readable } from "./code.js";
import { h } from "./dom.js";
import { Editor } from "./editor.js";
import { formatOf, formats } from "./formats.js";
import { jsonArea, parsed } from "./jsonbox.js";
import { select } from "./parts.js";
import { ReferenceList } from "./referencelist.js";
import { masked, unmasked } from "./sensitive.js";

/** @import { Draft } from "./drafts.js" */

const inheritHint = "JSON. Left empty, it is inherited from the latest version.";

/** @param {Content} content @param {Set<string>} sensitive @returns {Draft} */
export function draftOf(content, sensitive) {
  const { schemaType, references = [], metadata, ruleSet } = content;
  return {
    schemaType,
    schema: editable(content).replace(/\r\n?/g, "\n"),
    references: references.map(({ name, subject, version }) => ({ name, subject, version })),
    metadata: metadata ? jsonText(masked(metadata, sensitive)) : "",
    ruleSet: ruleSet ? jsonText(ruleSet) : "",
  };
}

/** @param {Draft} draft @param {Metadata} [original] what the draft's masked values stand for @returns {Content} */
export function contentOf({ schemaType, schema, references, metadata, ruleSet }, original) {
  /** @type {Metadata | undefined} */
  const edited = parsed("Metadata", metadata);
  return { schemaType, schema, references, metadata: edited && unmasked(edited, original), ruleSet: parsed("Rules", ruleSet) };
}

export class DraftForm {
  #format;
  #references;
  #metadata;
  #ruleSet;

  /** @param {Draft} draft @param {() => void} edited called after every change by the user */
  constructor(draft, edited) {
    // A refused attempt may name a format that does not exist.
    const known = formatOf(draft.schemaType) ? formats : [...formats, { schemaType: draft.schemaType, title: draft.schemaType }];
    this.#format = select("format", known.map(({ schemaType, title }) => [schemaType, title]), draft.schemaType);
    this.editor = new Editor(draft.schema);
    this.#references = new ReferenceList(draft.references);
    this.#metadata = jsonArea("Metadata", draft.metadata, inheritHint);
    this.#ruleSet = jsonArea("Rules", draft.ruleSet, inheritHint);
    this.formatField = h("label", "inline", "Format", this.#format);
    this.extras = h("div", "stack tight", this.#references.element,
      h("details", { open: draft.metadata !== "" }, h("summary", "", "Metadata"), this.#metadata),
      h("details", { open: draft.ruleSet !== "" }, h("summary", "", "Rules"), this.#ruleSet));
    this.#format.addEventListener("input", () => this.#swapStarter());
    for (const part of [this.#format, this.editor.box, this.extras]) part.addEventListener("input", edited);
  }

  /** A starter that nobody has touched follows the format. Any other text stays. @returns {void} */
  #swapStarter() {
    const untouched = formats.some(({ starter }) => readable({ schema: starter }) === this.editor.box.value);
    if (untouched) this.editor.replace(readable({ schema: formatOf(this.#format.value)?.starter ?? "" }));
    this.#format.focus();
  }

  /** @returns {Draft} */
  get value() {
    return {
      schemaType: this.#format.value,
      schema: this.editor.box.value,
      references: this.#references.value,
      metadata: this.#metadata.value,
      ruleSet: this.#ruleSet.value,
    };
  }

  set value(draft) {
    this.#format.value = draft.schemaType;
    this.#references.value = draft.references;
    this.#metadata.value = draft.metadata;
    this.#ruleSet.value = draft.ruleSet;
    this.editor.replace(draft.schema);
  }
}
