// Who is signed in: the form for nobody, and for a user their name at the top of every view.

import { ask, button } from "./actions.js";
import { registryURL } from "./address.js";
import { fill, h } from "./dom.js";
import { actAs } from "./expiry.js";
import { leaveFor, readStatus, signOut, startOver } from "./session.js";
import { signInDialog, signInForm } from "./signinform.js";

/** @typedef {import("./session.js").Status} Status */
/** @typedef {import("./session.js").User} User */

/** Starts the views if someone is signed in. @param {HTMLElement} main @param {() => void} start @returns {Promise<void>} */
export async function admit(main, start) {
  /** @type {Status} */
  let status;
  try {
    status = await readStatus();
  } catch (error) {
    const reason = error instanceof Error ? error.message : String(error);
    return showAlone(main, "This cannot be shown", h("div", { role: "alert", class: "notice tone-bad" }, reason), button("Try again", "", startOver));
  }
  if (!status.user) {
    return showAlone(main, "Sign in",
      status.refusal && h("p", "notice tone-warn", status.refusal),
      signInForm(status, { visit: (provider) => leaveFor(provider, false), done: startOver }));
  }
  if (!status.user.open) {
    actAs(status.user.name);
    document.querySelector("header")?.append(accountButton(status.user.name));
  }
  start();
}

/** Fills the page with one card, in place of the views. @param {HTMLElement} main @param {string} title @param {Child[]} body @returns {void} */
function showAlone(main, title, ...body) {
  document.title = `${title} · Schema registry`;
  document.body.classList.add("signed-out");
  fill(main, h("section", "card stack signin", h("h1", "", title), body));
  main.removeAttribute("aria-busy");
  /** @type {HTMLElement | null} */ (main.querySelector("[autofocus]"))?.focus();
}

/** @param {string} name @returns {HTMLElement} */
function accountButton(name) {
  const attributes = { class: "account", "aria-label": `Signed in as ${name}`, "aria-haspopup": "dialog" };
  // The grants may have changed since the page was loaded.
  return button(name, attributes, async () => showAccount(name, await readStatus()));
}

/** @param {string} name the user whom the page shows @param {Status} status @returns {void} */
function showAccount(name, status) {
  const user = status.user?.name === name ? status.user : undefined;
  const hasSession = Boolean(status.expires) || !status.user;
  const canSwitch = status.passwords || status.providers.length > 0;
  const switchUser = () => {
    dialog.close();
    signInDialog("Switch user", signInForm(status, { visit: (provider) => leaveFor(provider, true), done: startOver }));
  };
  const dialog = h("dialog", { "aria-label": "Account" }, h("div", "stack",
    h("h2", "", name),
    user ? details(user, status.expires) : h("p", "muted", "Your session has ended."),
    h("form", { method: "dialog", class: "row" },
      h("button", { autofocus: true }, "Close"),
      canSwitch && button("Switch user", "", switchUser),
      hasSession && button("Sign out", "primary", leave))));
  dialog.addEventListener("close", () => dialog.remove());
  document.body.append(dialog);
  dialog.showModal();
}

/** @param {User} user @param {string} [expires] @returns {HTMLElement} */
function details({ groups, grants }, expires) {
  const until = expires && new Date(expires).toLocaleString(undefined, { dateStyle: "medium", timeStyle: "short" });
  const allowed = grants.map(({ allow, subjects }) => h("div", "", `${allow.join(", ")} on `, h("code", "", subjects.join(", "))));
  return h("dl", "",
    h("dt", "", "Signed in"),
    h("dd", "", until ? `Until ${until}` : "By your browser or a proxy, which sends the login with each request. The page cannot end that."),
    h("dt", "", "Groups"),
    h("dd", "", groups.join(", ") || "None"),
    h("dt", "", "Grants"),
    h("dd", "", allowed.length ? allowed : "None, so you see no subject. Ask the registry's operator for access."));
}

/** Signs out, and leaves the next person at this tab no drafts. @returns {Promise<void>} */
async function leave() {
  const drafts = draftKeys();
  const warning = h("p", "", "This tab has edits that are not registered. Signing out discards them, while switching the user keeps them.");
  if (drafts.length && !await ask("Sign out?", warning, "Discard and sign out")) return;
  await signOut();
  for (const key of drafts) sessionStorage.removeItem(key);
  startOver();
}

/** @returns {string[]} */
function draftKeys() {
  try {
    return Object.keys(sessionStorage).filter((key) => key.startsWith(`draft ${registryURL} `));
  } catch {
    return [];
  }
}
