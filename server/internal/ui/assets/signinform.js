// The form that offers each way to sign in.

import { fill, h } from "./dom.js";
import { signIn } from "./session.js";

/**
 * @typedef {object} Occasion
 * @property {string} [name] the user to start with
 * @property {(provider: import("./session.js").Provider) => Promise<void>} visit goes to a provider
 * @property {(name: string) => void} done is called after a sign-in with a password
 */

/** @param {import("./session.js").Status} status @param {Occasion} occasion @returns {HTMLElement} */
export function signInForm({ passwords, providers }, occasion) {
  const problem = h("div", { role: "alert", class: "notice tone-bad", hidden: true });
  let running = false;
  /** Runs one action at a time, and shows why if it fails. @param {() => Promise<void>} action @returns {Promise<void>} */
  const attempt = async (action) => {
    if (running) return;
    running = true;
    problem.hidden = true;
    try {
      await action();
    } catch (error) {
      fill(problem, error instanceof Error ? error.message : String(error));
      problem.hidden = false;
    }
    running = false;
  };
  const buttons = providers.map((provider, index) => {
    const button = h("button", { type: "button", class: index === 0 && "primary", autofocus: index === 0 }, `Sign in with ${provider.title}`);
    button.addEventListener("click", () => attempt(() => occasion.visit(provider)));
    return button;
  });
  const alone = providers.length === 0;
  return h("div", "stack",
    problem,
    !alone && h("div", "stack tight", buttons),
    !alone && passwords && h("p", "or muted small", "or"),
    passwords && passwordForm(occasion, alone, attempt),
    alone && !passwords && h("p", "muted",
      "This registry takes only client certificates or bearer tokens. Ask its operator for a password, or for single sign-on."));
}

/**
 * @param {Occasion} occasion @param {boolean} alone whether there is no other way to sign in
 * @param {(action: () => Promise<void>) => Promise<void>} attempt @returns {HTMLElement}
 */
function passwordForm({ name, done }, alone, attempt) {
  const user = h("input", {
    name: "username", value: name, required: true, autofocus: alone && !name,
    autocomplete: "username", autocapitalize: "none", spellcheck: "false",
  });
  const password = h("input", {
    name: "password", type: "password", required: true, autofocus: alone && Boolean(name), autocomplete: "current-password",
  });
  const form = h("form", { method: "post", class: "stack" },
    h("label", "", "User", user),
    h("label", "", "Password or API key", password),
    !isSecureContext && h("p", "notice tone-warn small", "This connection is not encrypted, so others on the network can read your password."),
    h("button", { class: alone && "primary" }, "Sign in"));
  form.addEventListener("submit", (event) => {
    event.preventDefault();
    attempt(async () => {
      password.select(); // If it is wrong, typing replaces it.
      done((await signIn(user.value, password.value)).name);
    });
  });
  return form;
}

/** Shows a form in a dialog, which is removed when it closes. @param {string} title @param {Child} body @returns {HTMLDialogElement} */
export function signInDialog(title, body) {
  const cancel = h("button", { type: "button" }, "Cancel");
  const dialog = h("dialog", { "aria-label": title, class: "signin" }, h("div", "stack", h("h2", "", title), body, cancel));
  cancel.addEventListener("click", () => dialog.close());
  dialog.addEventListener("close", () => dialog.remove());
  document.body.append(dialog);
  dialog.showModal();
  return dialog;
}
