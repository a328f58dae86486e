// What clients lately failed to register.

import { link } from "./address.js";
import { call, codes, extPath, get } from "./api.js";
import { readable, source } from "./code.js";
import { h } from "./dom.js";
import { badge, empty, time } from "./parts.js";
import { later } from "./slot.js";

/** @param {string} subject @returns {Promise<RefusedAttempt[]>} */
export const refusedAttempts = (subject) => get(extPath(subject, "refusals"));

/** @param {Content} content @returns {Content} what a registration takes of it */
export const contentOf = ({ schemaType, schema, references, metadata, ruleSet }) => ({ schemaType, schema, references, metadata, ruleSet });

/** A client is told of an incompatibility in Confluent's form, so a person is given today's findings. @param {string} subject @param {RefusedAttempt} attempt @returns {Child} */
function reason(subject, attempt) {
  if (attempt.errorCode !== codes.incompatible || attempt.truncated) return h("p", "", attempt.message);
  return [
    later(async () => {
      /** @type {CheckReport} */
      const { compatible, findings } = await call("POST", extPath(subject, "check"), contentOf(attempt));
      if (compatible) return h("p", "", "It was incompatible then, and would pass now.");
      return h("p", "", h("strong", "", findings[0]?.message), findings.length > 1 && ` And ${findings.length - 1} more.`);
    }),
    h("details", "", h("summary", "", "What the client was told"), h("pre", "", attempt.message)),
  ];
}

/** @param {string} subject @param {RefusedAttempt} attempt @returns {HTMLElement} */
function entry(subject, attempt) {
  const { errorCode, actor, client, count, truncated, firstTime } = attempt;
  return h("li", "",
    h("div", "stack",
      h("div", "row muted small", badge("bad", errorCode),
        h("span", "", actor, client && ` with ${client}`, count > 1 ? `, ${count} times, last ` : ", ", time(attempt.time))),
      reason(subject, attempt),
      h("details", "", h("summary", "", truncated ? "The start of its schema" : "Its schema"), source(readable(attempt)))),
    !truncated && h("a", { class: "button compact", href: link("try", { subject, attempt: firstTime }) }, "Examine"));
}

/** @param {SubjectPage} page @returns {Promise<Child>} */
export async function refusalsTab({ subject }) {
  const attempts = await refusedAttempts(subject);
  if (!attempts.length) return empty("Nothing refused lately", "When a producer fails to register a schema, it appears here with the reason.");
  return h("ol", "card entries", attempts.map((attempt) => entry(subject, attempt)));
}
