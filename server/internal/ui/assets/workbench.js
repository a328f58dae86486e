// An editor that asks for the verdict as one types, and can register.

import { button } from "./actions.js";
import { link } from "./address.js";
import { ApiError, call, codes, extPath, get, subjectPath } from "./api.js";
import { h } from "./dom.js";
import { contentOf, DraftForm, draftOf } from "./draftform.js";
import { keepDraft, keptDraft } from "./drafts.js";
import { newerCard, theirChange, withTheirChange } from "./newer.js";
import { listed, notice } from "./parts.js";
import { askToBreak } from "./reach.js";
import { rejectionView, reportView } from "./report.js";
import { Slot } from "./slot.js";

/** @import { Draft } from "./drafts.js" */
/** @import { TheirChange } from "./newer.js" */

const pauseBeforeCheck = 300;

/**
 * @typedef {object} Base where an edit stands among the subject's versions
 * @property {number} seen the latest version that its author knows of, or 0 for none
 * @property {number} [from] the version that its text builds on
 */

/**
 * @typedef {object} Job
 * @property {string} key what tells its draft from others
 * @property {Content} start
 * @property {() => string} subject empty while it has no name
 * @property {boolean} mayWrite until the subject's settings say
 * @property {Base} [base] a first schema has none
 * @property {Set<string>} [sensitive] the metadata properties to mask
 * @property {() => void} [registered]
 */

export class Workbench {
  #job;
  #start;
  #base;
  #form;
  #timer = 0;
  /** The latest version when the verdict was given, which a registration must follow. */
  #judgedAfter = 0;
  #merged = h("div", { role: "status" });
  #outcome = new Slot(h("div", { class: "stack tight outcome", "aria-live": "polite" }));
  #register = button("Register", { class: "primary", disabled: true }, () => this.#submit({ ifLatest: this.#judgedAfter }));
  /** The verdict that a deliberate break would pass over, if the user may make one. @type {CheckReport | undefined} */
  #forcible;
  #force = button("Break on purpose", { class: "danger", hidden: true }, () => this.#break());
  #barred = h("span", "muted small", "You may check changes to this subject, but not register them.");
  #discard = button("Discard edits", "", () => this.#replace(this.#start, this.#job.base));

  /** @param {Job} job */
  constructor(job) {
    /** @type {{draft?: Draft, base?: Base}} */
    const kept = keptDraft(job.key) ?? {};
    this.#job = job;
    this.#start = draftOf(job.start, job.sensitive ?? new Set());
    this.#base = kept.base ?? job.base;
    this.#form = new DraftForm(kept.draft ?? this.#start, () => this.#edited());
    this.#discard.hidden = !kept.draft;
    this.#offerRegister(job.mayWrite);
    const { editor, formatField, extras } = this.#form;
    const actions = h("div", "row spread", h("div", "row", this.#register, this.#force, this.#discard, this.#barred), formatField);
    this.element = h("div", "columns",
      h("div", "stack tight bench", editor.element, actions, extras),
      h("div", "stack tight", this.#merged, this.#outcome.element));
    this.#check();
  }

  /** Asks for the verdict again, once typing pauses. @returns {void} */
  recheck() {
    this.#register.disabled = true;
    this.#offerBreak(undefined);
    this.#outcome.outdate();
    clearTimeout(this.#timer);
    this.#timer = setTimeout(() => this.#check(), pauseBeforeCheck);
  }

  /** @param {boolean} mayWrite @returns {void} */
  #offerRegister(mayWrite) {
    this.#register.hidden = !mayWrite;
    this.#barred.hidden = mayWrite;
  }

  /** @param {CheckReport | undefined} report @returns {void} */
  #offerBreak(report) {
    this.#forcible = report;
    this.#force.hidden = !report;
  }

  /** @returns {void} */
  #edited() {
    const edit = { draft: this.#form.value, base: this.#base };
    const untouched = JSON.stringify(edit) === JSON.stringify({ draft: this.#start, base: this.#job.base });
    this.#discard.hidden = untouched;
    keepDraft(this.#job.key, untouched ? undefined : edit);
    this.recheck();
  }

  /** @param {Draft} draft @param {Base | undefined} base @returns {void} */
  #replace(draft, base) {
    this.#base = base;
    this.#form.value = draft;
    this.#merged.replaceChildren();
    this.#edited();
  }

  /** @returns {Content} */
  #content() {
    return contentOf(this.#form.value, this.#job.start.metadata);
  }

  /** @returns {void} */
  #check() {
    const subject = this.#job.subject(), { editor } = this.#form;
    this.#outcome.show(async ({ wanted }) => {
      editor.mark({});
      if (!subject) return notice("plain", "Name the subject.", "Serializers use the topic's name and “-value”.");
      // The registry takes an empty text to mean the latest one.
      if (!editor.box.value.trim()) return notice("plain", "The editor is empty.", "Write or paste a schema.");
      /** @type {[CheckReport | ApiError, Settings]} */
      const [answer, settings] = await Promise.all([verdictOn(subject, this.#content()), get(extPath(subject, "settings"))]);
      const latest = settings.latestVersion ?? 0, seen = this.#base?.seen ?? latest;
      const change = seen === latest ? undefined : await theirChange(subject, seen, latest);
      if (!wanted()) return null;
      const rejected = answer instanceof ApiError;
      this.#judgedAfter = latest;
      this.#offerRegister(settings.permissions.includes("write"));
      this.#register.disabled = rejected || !answer.compatible || Boolean(answer.existingVersion || change);
      this.#offerBreak(!rejected && !change && answer.mayForce ? answer : undefined);
      return [
        change ? this.#newer(change, latest) : olderStartNotice(this.#base),
        rejected ? rejectionView(answer, editor) : reportView(answer, editor),
      ];
    });
  }

  /** @param {TheirChange} change @param {number} latest @returns {HTMLElement} */
  #newer(change, latest) {
    const from = this.#base?.from, wasUpToDate = from === this.#base?.seen;
    const take = () => {
      const { draft, conflicts } = withTheirChange(this.#form.value, change);
      this.#replace(draft, { seen: latest, from: wasUpToDate ? latest : from });
      if (conflicts.length === 0) return;
      this.#merged.append(notice("warn", `You both changed ${listed(conflicts)}.`, "Look there before you register. Where only one change could stay, it is yours."));
    };
    return newerCard(change, { take, keep: () => this.#replace(this.#form.value, { seen: latest, from }) });
  }

  /** @returns {Promise<void> | undefined} */
  #break() {
    // The verdict may be renewed while the question is open, but the answer is about this one.
    const ifLatest = this.#judgedAfter;
    return this.#forcible && askToBreak(this.#job.subject(), this.#forcible, (message) => this.#submit({ ifLatest, force: true, message }));
  }

  /** @param {Query} terms @returns {Promise<void>} */
  async #submit(terms) {
    const subject = this.#job.subject();
    try {
      /** @type {Schema} */
      const { version } = await call("POST", link(subjectPath(subject, "/versions"), terms), this.#content());
      keepDraft(this.#job.key);
      this.#job.registered?.();
      location.assign(link("fields", { subject, version }));
    } catch (error) {
      this.recheck(); // Something has changed since the verdict.
      const shownByTheCheck = this.#base && error instanceof ApiError && error.code === codes.conflict;
      if (!shownByTheCheck) throw error;
    }
  }
}

/** @param {string} subject @param {Content} content @returns {Promise<CheckReport | ApiError>} the report, or why there is none */
async function verdictOn(subject, content) {
  try {
    return await call("POST", link(extPath(subject, "check"), { forceStatus: true }), content);
  } catch (error) {
    if (error instanceof ApiError) return error;
    throw error;
  }
}

/** @param {Base} [base] @returns {Child} */
function olderStartNotice(base) {
  if (base?.from === undefined || base.from >= base.seen) return null;
  return notice("warn", `This text builds on version ${base.from}.`, `The latest is version ${base.seen}, and what has changed since may be missing here.`);
}
