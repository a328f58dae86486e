// Writing the first schema of a subject.

import { link, param } from "./address.js";
import { get, subjectPath } from "./api.js";
import { formatNames } from "./code.js";
import { fill, h } from "./dom.js";
import { notice, select, subjectLink } from "./parts.js";
import { rewriteAddress } from "./router.js";
import { Slot } from "./slot.js";
import { Workbench } from "./workbench.js";

/** @type {Record<string, string>} */
const starters = {
  AVRO: '{"type":"record","name":"Greeting","fields":[{"name":"text","type":"string"}]}',
  PROTOBUF: 'syntax = "proto3";\n\nmessage Greeting {\n  string text = 1;\n}',
  JSON: '{"type":"object","properties":{"text":{"type":"string"}},"additionalProperties":false}',
};

/** Why a name cannot be asked about is the verdict's to say. @param {string} subject @returns {Promise<Child>} */
async function takenNotice(subject) {
  const taken = subject !== "" && await get(subjectPath(subject, "/versions"), { limit: 1 }).then(() => true, () => false);
  return taken && notice("warn", "This subject exists.", "Registering adds a version to ", subjectLink(subject), ".");
}

/** @returns {Child} */
export function newSubjectView() {
  const name = h("input", { name: "name", value: param("name") ?? "", placeholder: "greetings-value", size: 32, autocomplete: "off" });
  const format = select("format", Object.entries(formatNames), param("format") ?? "AVRO");
  const taken = new Slot(h("div", "")), place = h("div", "");
  const subject = () => name.value.trim();
  const open = () => {
    const bench = new Workbench({ key: "new", start: { schemaType: format.value, schema: starters[format.value] }, subject });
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
