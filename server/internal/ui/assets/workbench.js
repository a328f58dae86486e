// An editor that asks for the verdict as one types, and can register.

import { button } from "./actions.js";
import { link } from "./address.js";
import { call, extPath, subjectPath } from "./api.js";
import { readable } from "./code.js";
import { h } from "./dom.js";
import { keepDraft, keptDraft } from "./drafts.js";
import { Editor } from "./editor.js";
import { notice } from "./parts.js";
import { ReferenceList } from "./referencelist.js";
import { reportView } from "./report.js";
import { Slot } from "./slot.js";

const pauseBeforeCheck = 300;

/**
 * @typedef {object} Job
 * @property {string} key what tells its draft from others
 * @property {Content} start
 * @property {() => string} subject
 * @property {string} [barred] why the caller cannot register
 */

export class Workbench {
  #job;
  #editor;
  #references;
  #timer = 0;
  #outcome = new Slot(h("div", { class: "stack tight outcome", "aria-live": "polite" }));
  #register = button("Register", { class: "primary", disabled: true }, () => this.#submit());
  #discard = button("Discard edits", "", () => {
    this.#references.value = this.#job.start.references ?? [];
    this.#editor.replace(this.#job.start.schema);
    this.#edited();
  });

  /** @param {Job} job */
  constructor(job) {
    this.#job = { ...job, start: { ...job.start, schema: readable(job.start).replace(/\r\n?/g, "\n") } };
    const { schema, references = [] } = keptDraft(job.key) ?? this.#job.start;
    this.#editor = new Editor(schema);
    this.#references = new ReferenceList(references);
    for (const source of [this.#editor.box, this.#references.element]) source.addEventListener("input", () => this.#edited());
    this.#discard.hidden = this.#untouched();
    this.element = h("div", "columns",
      h("div", "stack tight bench", this.#editor.element, h("div", "row", this.#register, this.#discard, h("span", "muted small", job.barred)), this.#references.element),
      this.#outcome.element);
    this.#check();
  }

  /** Asks for the verdict again, once typing pauses. @returns {void} */
  recheck() {
    this.#register.disabled = true;
    this.#outcome.outdate();
    clearTimeout(this.#timer);
    this.#timer = setTimeout(() => this.#check(), pauseBeforeCheck);
  }

  /** @returns {import("./drafts.js").Draft} */
  #draft() {
    return { schema: this.#editor.box.value, references: this.#references.value };
  }

  /** @returns {boolean} */
  #untouched() {
    const { schema, references } = this.#draft(), { start } = this.#job;
    return schema === start.schema && JSON.stringify(references) === JSON.stringify(start.references ?? []);
  }

  /** @returns {void} */
  #edited() {
    const untouched = this.#discard.hidden = this.#untouched();
    keepDraft(this.#job.key, untouched ? undefined : this.#draft());
    this.recheck();
  }

  /** @returns {void} */
  #check() {
    const subject = this.#job.subject(), content = { ...this.#job.start, ...this.#draft() };
    this.#outcome.show(async ({ wanted }) => {
      this.#editor.mark({});
      if (!subject) return notice("plain", "Name the subject.", "Serializers use the topic's name and “-value”.");
      // The registry takes an empty text to mean the latest one.
      if (!content.schema.trim()) return notice("plain", "The editor is empty.", "Write or paste a schema.");
      /** @type {CheckReport} */
      const report = await call("POST", extPath(subject, "check"), content);
      if (!wanted()) return null;
      this.#register.disabled = !report.compatible || Boolean(report.existingVersion || this.#job.barred);
      return reportView(report, this.#editor);
    });
  }

  /** @returns {Promise<void>} */
  async #submit() {
    const subject = this.#job.subject();
    /** @type {Schema} */
    const { version } = await call("POST", subjectPath(subject, "/versions"), { ...this.#job.start, ...this.#draft() });
    keepDraft(this.#job.key);
    location.assign(link("fields", { subject, version }));
  }
}
