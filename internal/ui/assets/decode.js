// Turns a pasted Kafka message into JSON.

import { call, link } from "./api.js";
import { formatNames, indentJSON, source } from "./code.js";
import { card, failure, fill, h } from "./dom.js";

/** @param {Decoded} decoded @returns {HTMLElement} */
function recordCard({ record, subject, version, id, schemaType }) {
  const written = [formatNames[schemaType] ?? schemaType, id !== undefined && `, id ${id}`,
    subject !== undefined && [", ", h("a", { href: link("fields", { subject, version }) }, `${subject} version ${version}`)]];
  return card("Record", written, source(indentJSON(JSON.stringify(record))));
}

/** A message may hold personal data, so it never goes into the address. @returns {Child} */
export function decodeView() {
  const message = h("textarea", { name: "message", rows: 8, spellcheck: "false", required: true, placeholder: "00 00 00 00 01 0a 68 65 6c 6c 6f" });
  const header = h("input", { name: "header", autocomplete: "off" });
  const subject = h("input", { name: "subject", autocomplete: "off", placeholder: ":.eu:orders-value" });
  const outcome = h("div", { "aria-live": "polite" });
  const form = h("form", "stack",
    h("label", "", "The message's key or value, in hex or base64", message),
    h("label", "", "Its schema id header or GUID, if the message does not start with an id", header),
    h("label", "", "Its subject, if that is in another context", subject),
    h("div", "row", h("button", "primary", "Decode")));
  form.addEventListener("submit", async (event) => {
    event.preventDefault();
    /** @type {Promise<Decoded>} */
    const decoded = call("POST", "ext/v1/decode", { message: message.value, header: header.value, subject: subject.value });
    fill(outcome, await decoded.then(recordCard, failure));
  });
  return [h("h1", "", "Decode a message"), h("div", "columns", form, outcome)];
}
