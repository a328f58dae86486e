// Buttons, and the questions that they ask.

import { Silence } from "./api.js";
import { h } from "./dom.js";

/**
 * @param {unknown} error @param {() => void} [retry] offered if the registry gave no answer
 * @returns {HTMLElement}
 */
export function failure(error, retry) {
  return h("div", { role: "alert", class: "notice row spread tone-bad" },
    h("span", "", error instanceof Error ? error.message : String(error)),
    retry && error instanceof Silence && button("Try again", "compact", retry));
}

/**
 * Shows a dialog. Cancel has the focus, so a stray Enter destroys nothing.
 * @param {string} title @param {Child} body @param {Child} agree the button that agrees, if any @returns {Promise<boolean>}
 */
function showDialog(title, body, agree) {
  const dialog = h("dialog", { "aria-label": title }, h("div", "stack", h("h2", "", title), body,
    h("form", { method: "dialog", class: "row" }, h("button", { autofocus: true }, agree ? "Cancel" : "Close"), agree)));
  document.body.append(dialog);
  dialog.showModal();
  return new Promise((resolve) => dialog.addEventListener("close", () => {
    dialog.remove();
    resolve(dialog.returnValue === "yes");
  }));
}

/** @param {string} title @param {Child} body @param {string} [verb] the button that agrees, if any @returns {Promise<boolean>} */
export const ask = (title, body, verb) => showDialog(title, body, verb && h("button", { value: "yes", class: "primary" }, verb));

/**
 * Shows a form until it is saved or cancelled. If saving fails, it says why and keeps what was typed.
 * @param {string} title @param {Child} form @param {string} verb @param {() => Promise<void>} save @returns {Promise<void>}
 */
export async function askToSave(title, form, verb, save) {
  const problem = h("div", "");
  const agree = button(verb, "primary", async () => {
    problem.replaceChildren();
    try {
      await save();
      agree.closest("dialog")?.close();
    } catch (error) {
      problem.append(failure(error));
      agree.scrollIntoView({ block: "nearest" });
    }
  });
  await showDialog(title, [h("div", "stack tight form", form), problem], agree);
}

/**
 * A button that runs once at a time, and shows why if it fails.
 * @param {string} label @param {Attributes | string} attributes @param {() => Promise<void> | void} action @returns {HTMLButtonElement}
 */
export function button(label, attributes, action) {
  const element = h("button", attributes, label);
  let running = false;
  element.type = "button";
  element.addEventListener("click", async () => {
    if (running) return;
    running = true;
    try {
      await action();
    } catch (error) {
      await ask("That was not done", failure(error));
    }
    running = false;
  });
  return element;
}

/** A browser has a clipboard only for HTTPS and for the local host. @param {string} text @returns {Child} */
export function copyButton(text) {
  const element = button("Copy", "compact", async () => {
    await navigator.clipboard.writeText(text);
    element.textContent = "Copied";
  });
  element.addEventListener("blur", () => { element.textContent = "Copy"; });
  return isSecureContext && element;
}
