// Writing the first schema of a subject.

import { link, param } from "./address.js";
import { get, subjectPath } from "./api.js";
import { h } from "./dom.js";
import { keepDraft, keptDraft } from "./drafts.js";
import { formatOf, formats } from "./formats.js";
import { mayWriteSomewhere } from "./grants.js";
import { notice, subjectLink } from "./parts.js";
import { rewriteAddress } from "./router.js";
import { Slot } from "./slot.js";
import { SubjectField } from "./subjectfield.js";
import { Workbench } from "./workbench.js";

/** The picker lists this many contexts. Any other can be typed. */
const mostContexts = 200;

/** The key under which the name is kept beside the draft. */
const nameKey = "new name";

/** Why a name cannot be asked about is the verdict's to say. @param {string} subject @returns {Promise<Child>} */
async function takenNotice(subject) {
  const taken = subject !== "" && await get(subjectPath(subject, "/versions"), { limit: 1 }).then(() => true, () => false);
  return taken && notice("warn", "This subject exists.", "Registering adds a version to ", subjectLink(subject), ".");
}

/** @returns {Promise<Child>} */
export async function newSubjectView() {
  /** @type {[string[], boolean]} */
  const [contexts, mayWrite] = await Promise.all([get("contexts", { limit: mostContexts }), mayWriteSomewhere()]);
  /** @type {{name: string} | undefined} */
  const kept = keptDraft(nameKey);
  const taken = new Slot(h("div", ""));
  const noteName = () => {
    keepDraft(nameKey, field.text ? { name: field.text } : undefined);
    taken.show(() => takenNotice(field.value));
  };
  const field = new SubjectField(contexts, param("name") ?? kept?.name ?? "", () => {
    rewriteAddress(link("new", { name: field.text || null, format: param("format") }));
    noteName();
    bench.recheck();
  });
  const { schemaType, starter } = formatOf(param("format") ?? "") ?? formats[0];
  /** @type {Workbench} */
  const bench = new Workbench({
    key: "new", start: { schemaType, schema: starter }, subject: () => field.value, mayWrite, registered: () => keepDraft(nameKey),
  });
  noteName();
  return [h("h1", "", "New subject"), field.element, taken.element, bench.element];
}
