// An editor that asks for the verdict as one types, and can register.

import { call, get, here, link, subjectPath } from "./api.js";
import { formatNames, readable } from "./code.js";
import { button, failure, fill, h, notice, select } from "./dom.js";
import { reportView } from "./report.js";

const pauseBeforeCheck = 300;

/** @type {Record<string, string>} */
const starters = {
  AVRO: '{"type":"record","name":"Greeting","fields":[{"name":"text","type":"string"}]}',
  PROTOBUF: 'syntax = "proto3";\n\nmessage Greeting {\n  string text = 1;\n}',
  JSON: '{"type":"object","properties":{"text":{"type":"string"}},"additionalProperties":false}',
};

/** @param {HTMLTextAreaElement} box @param {number} line @returns {void} */
function selectLine(box, line) {
  const lines = box.value.split("\n");
  const start = lines.slice(0, line - 1).reduce((offset, text) => offset + text.length + 1, 0);
  box.focus();
  box.setSelectionRange(start, start + (lines[line - 1]?.length ?? 0));
}

/**
 * @param {() => {subject: string, content: Content}} target what the text is for; the content's own text is the first draft
 * @param {string} [barred] why the caller cannot register
 * @returns {{element: HTMLElement, box: HTMLTextAreaElement, check: () => Promise<void>}}
 */
function workbench(target, barred) {
  const box = h("textarea", { class: "editor", "aria-label": "Schema", spellcheck: "false", wrap: "off" }, readable(target().content));
  const outcome = h("div", { class: "stack tight", "aria-live": "polite" });
  const body = () => ({ ...target().content, schema: box.value });
  const register = button("Register", { class: "primary", disabled: true }, async () => {
    /** @type {Schema} */
    const { version } = await call("POST", subjectPath(target().subject, "/versions"), body());
    location.assign(link("fields", { subject: target().subject, version }));
  });

  // Answers can overtake each other, so only that to the newest question counts.
  let question = 0, timer = 0;
  const outdate = () => {
    clearTimeout(timer);
    register.disabled = true;
    outcome.setAttribute("aria-busy", "true");
    return ++question;
  };
  /** @returns {Promise<void>} */
  const check = async () => {
    const asked = outdate();
    const [shown, passes] = await judge();
    if (asked !== question) return;
    fill(outcome, shown);
    outcome.removeAttribute("aria-busy");
    register.disabled = !passes || Boolean(barred);
  };
  /** @returns {Promise<[Child, boolean]>} */
  const judge = async () => {
    if (!target().subject) return [notice("plain", "Name the subject.", "Serializers use the topic's name and “-value”."), false];
    try {
      /** @type {CheckReport} */
      const report = await call("POST", `ext/v1/${subjectPath(target().subject, "/check")}`, body());
      return [reportView(report, { showLine: (line) => selectLine(box, line), applyFix }), report.compatible && !report.existingVersion];
    } catch (error) {
      return [failure(error), false];
    }
  };
  /** @param {string} text @returns {void} */
  const applyFix = (text) => {
    box.value = text;
    box.focus();
    check();
  };
  box.addEventListener("input", () => {
    outdate();
    timer = setTimeout(check, pauseBeforeCheck);
  });
  check();
  return { box, check, element: h("div", "columns", h("div", "stack tight", box, h("div", "row", register, h("span", "muted small", barred))), outcome) };
}

/** Starts from the version shown, or from a refused attempt. @param {SubjectPage} page @returns {Promise<Child>} */
export async function tryTab({ subject, schema, settings }) {
  /** @type {RefusedAttempt[]} */
  const attempts = here.has("attempt") ? await get(`ext/v1/${subjectPath(subject, "/refusals")}`) : [];
  const attempt = attempts.find(({ time }) => time === here.get("attempt"));
  const { schemaType, schema: text, references } = attempt ?? schema;
  const content = { schemaType, schema: text, references, metadata: attempt?.metadata, ruleSet: attempt?.ruleSet };
  const barred = settings.permissions.includes("write") ? undefined : "You may check changes to this subject, but not register them.";
  return workbench(() => ({ subject, content }), barred).element;
}

/** @returns {Child} */
export function newSubjectView() {
  const name = h("input", { name: "name", value: here.get("name") ?? "", placeholder: "greetings-value", size: 32, autocomplete: "off" });
  const format = select("format", Object.entries(formatNames), "AVRO");
  const starter = () => ({ schemaType: format.value, schema: starters[format.value] });
  const { element, box, check } = workbench(() => ({ subject: name.value, content: starter() }));
  let untouched = box.value;
  name.addEventListener("input", check);
  format.addEventListener("change", () => {
    if (box.value === untouched) box.value = untouched = readable(starter());
    check();
  });
  return [h("h1", "", "New subject"), h("div", "row", h("label", "", "Subject", name), h("label", "", "Format", format)), element];
}
