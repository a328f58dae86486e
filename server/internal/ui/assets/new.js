// Writing the first schema of a subject.

import { link, param } from "./address.js";
import { get, subjectPath } from "./api.js";
import { fill, h } from "./dom.js";
import { formatOf, formats } from "./formats.js";
import { notice, select, subjectLink } from "./parts.js";
import { rewriteAddress } from "./router.js";
import { Slot } from "./slot.js";
import { Workbench } from "./workbench.js";

/** Why a name cannot be asked about is the verdict's to say. @param {string} subject @returns {Promise<Child>} */
async function takenNotice(subject) {
  const taken = subject !== "" && await get(subjectPath(subject, "/versions"), { limit: 1 }).then(() => true, () => false);
  return taken && notice("warn", "This subject exists.", "Registering adds a version to ", subjectLink(subject), ".");
}

/** @returns {Child} */
export function newSubjectView() {
  const name = h("input", { name: "name", value: param("name") ?? "", placeholder: "greetings-value", size: 32, autocomplete: "off" });
  const format = select("format", formats.map(({ schemaType, title }) => [schemaType, title]), param("format") ?? formats[0].schemaType);
  const taken = new Slot(h("div", "")), place = h("div", "");
  const subject = () => name.value.trim();
  const open = () => {
    const start = { schemaType: format.value, schema: formatOf(format.value)?.starter ?? "" };
    const bench = new Workbench({ key: "new", start, subject });
    fill(place, bench.element);
    return bench;
  };
  let bench = open();
  const form = h("div", "row", h("label", "", "Subject", name), h("label", "", "Format", format));
  name.addEventListener("input", () => bench.recheck());
  format.addEventListener("input", () => { bench = open(); });
  form.addEventListener("input", () => {
    rewriteAddress(link("new", { name: subject() || null, format: format.value }));
    taken.show(() => takenNotice(subject()));
  });
  taken.show(() => takenNotice(subject()));
  return [h("h1", "", "New subject"), form, taken.element, place];
}
