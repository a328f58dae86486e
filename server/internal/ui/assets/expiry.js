// What happens when a session ends under an open page. The view stays as it is, and its
// requests wait until the same user has signed in again.

import { h } from "./dom.js";
import { openBeside, otherTabs, pageHeader, readStatus, startOver } from "./session.js";
import { signInDialog, signInForm } from "./signinform.js";

/** The user whom the page shows as signed in. @type {string | undefined} */
let shown;

/** The requests that wait. Each is told whether to try again. @type {((again: boolean) => void)[]} */
const waiting = [];

/** Counts the sign-ins since the page was loaded. */
let signIns = 0;

/** @type {HTMLElement | undefined} */
let banner;

/** @type {HTMLDialogElement | undefined} */
let dialog;

/** Has the registry refuse the page's requests as anyone else. @param {string} name @returns {void} */
export function actAs(name) {
  shown = name;
}

/**
 * A fetch as the user who is shown. A request that gets 401 has done nothing, so it can be repeated.
 * @param {string} url @param {RequestInit & {headers: Record<string, string>}} init @returns {Promise<Response>}
 */
export async function fetchAsUser(url, init) {
  const headers = { ...init.headers, ...pageHeader, "X-Registry-User": encodeURIComponent(shown ?? "") };
  const response = await fetch(url, { ...init, headers });
  return response.status === 401 && await signedInAgain() ? fetch(url, { ...init, headers }) : response;
}

/** @returns {Promise<boolean>} false if the user declines */
async function signedInAgain() {
  const before = signIns;
  const status = await readStatus().catch(() => undefined);
  if (signIns > before) return true; // The status may be from before that sign-in.
  if (!status) return false;
  if (status.user && status.user.name === shown) return true;
  showBanner(status);
  // A dialog would take the keys of someone who is typing. Under another dialog, the banner is out of reach.
  const typing = document.activeElement?.matches("textarea, input") && !document.querySelector("dialog[open]");
  if (!typing) showDialog(status);
  return new Promise((resolve) => waiting.push(resolve));
}

/** @param {boolean} again @returns {void} */
function release(again) {
  for (const resolve of waiting.splice(0)) resolve(again);
}

/** @param {import("./session.js").Status} status @returns {void} */
function showBanner(status) {
  if (banner) return;
  const button = h("button", { type: "button", class: "compact" }, "Sign in again");
  button.addEventListener("click", () => showDialog(status));
  banner = h("div", { role: "alert", class: "notice row spread tone-warn expired" },
    h("span", "", h("strong", "", "Your session has ended."), " What you have typed is kept."), button);
  document.querySelector("main")?.before(banner);
}

/** @param {import("./session.js").Status} status @returns {void} */
function showDialog(status) {
  if (dialog?.open) return;
  const name = shown?.includes(":") ? undefined : shown; // Only a provider's names have a colon.
  dialog = signInDialog("Your session has ended", [
    h("p", "muted", "Sign in again to go on where you were."),
    status.user && h("p", "notice tone-warn", `The browser is now logged in as ${status.user.name}. Reload the page to go on as that user.`),
    signInForm(status, { name, visit: openBeside, done: userIsNow }),
  ]);
  // A write that was declined must not be sent after some later sign-in.
  dialog.addEventListener("close", () => release(false));
}

/** Goes on if the user is back, and starts over for anyone else. @param {string | null} name @returns {void} */
function userIsNow(name) {
  if (name !== shown) return startOver();
  signIns++;
  release(true);
  dialog?.close();
  banner?.remove();
  banner = undefined;
}

otherTabs.addEventListener("message", (event) => userIsNow(event.data));
