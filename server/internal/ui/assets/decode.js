// Turns a pasted Kafka message into JSON.

import { copyButton } from "./actions.js";
import { call } from "./api.js";
import { jsonText, source } from "./code.js";
import { h } from "./dom.js";
import { formatName } from "./formats.js";
import { card, empty, subjectLink, table } from "./parts.js";
import { Slot } from "./slot.js";

/** @param {Decoded} decoded @returns {HTMLElement} */
function recordCard({ record, recordType, subject, version, id, guid, schemaType }) {
  const text = jsonText(record);
  return card(recordType ?? "Record", copyButton(text), source(text),
    h("footer", "muted small", formatName(schemaType), id === undefined ? `, GUID ${guid}` : `, id ${id}`,
      subject !== undefined && [", ", subjectLink(subject, version), ` version ${version}`],
      ". No rule was run, so encrypted fields stay encrypted."));
}

/** @param {Decoded} decoded @returns {Child} */
function branchCard({ branches = {} }) {
  const rows = Object.entries(branches).map(([pointer, type]) => [h("code", "name", pointer || "(root)"), h("code", "", type)]);
  return rows.length > 0 && card("What the JSON does not show", null, table("", ["Where", "Written as"], rows));
}

/** @returns {Child} */
function build() {
  const message = h("textarea", { name: "message", rows: 8, spellcheck: "false", required: true, placeholder: "00 00 00 00 01 0a 68 65 6c 6c 6f" });
  const header = h("input", { name: "header", autocomplete: "off" });
  const subject = h("input", { name: "subject", autocomplete: "off", placeholder: ":.eu:orders-value" });
  const outcome = new Slot(h("div", { class: "stack outcome", "aria-live": "polite" },
    empty("The record appears here", "A message starts with the id of its schema, so that is all it takes.")));
  const form = h("form", "stack",
    h("label", "", "The message's key or value, in hex or base64", message),
    h("label", "", "Its schema id header or GUID, if the message does not start with an id", header),
    h("label", "", "Its subject, if that is in another context", subject),
    h("div", "row", h("button", "primary", "Decode")));
  form.addEventListener("submit", (event) => {
    event.preventDefault();
    outcome.show(async () => {
      /** @type {Decoded} */
      const decoded = await call("POST", "ext/v1/decode", { message: message.value, header: header.value, subject: subject.value });
      return [decoded.notes?.map((note) => h("p", "notice tone-warn", note)), recordCard(decoded), branchCard(decoded)];
    });
  });
  return [h("h1", "", "Decode a message"), h("div", "columns", form, outcome.element)];
}

/** @type {Child} */
let built;

/** A message may hold personal data, so it outlasts a visit to another view in memory only. @returns {Child} */
export const decodeView = () => built ??= build();
