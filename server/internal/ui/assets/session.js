// The routes that sign in and out, and what the browser's tabs tell each other about that.
// The session itself is in a cookie that no script can read.

import { link, registryURL } from "./address.js";

/**
 * @typedef {object} User
 * @property {string} name
 * @property {boolean} open set if the registry asks for no login
 * @property {string[]} groups
 * @property {{allow: string[], subjects: string[]}[]} grants
 *
 * @typedef {{issuer: string, title: string}} Provider
 *
 * @typedef {object} Status
 * @property {User} [user]
 * @property {string} [expires] missing if the browser or a proxy logs in by itself
 * @property {string} [refusal] why the browser's session or login does not count
 * @property {boolean} passwords
 * @property {Provider[]} providers
 */

/** Marks a request as the page's: its cookie then counts, and it is not taken for a client's use of a schema. */
export const pageHeader = { "X-Registry-Page": registryURL };

/** Each message has the name of who has just signed in, or null after a sign-out. */
export const otherTabs = new BroadcastChannel(`session ${registryURL}`);

/** In local storage from a sign-out until the next sign-in, when a provider must not let the last person straight back in. */
const signedOutKey = `signed out ${registryURL}`;

/** In session storage, the view that this tab left for a provider. */
const returnKey = `return ${registryURL}`;

/** A browser may deny a page its storage. @template T @param {() => T} use @returns {T | undefined} */
function ifStorage(use) {
  try {
    return use();
  } catch {
    return undefined;
  }
}

/** @template T @param {string} method @param {string} route @param {Record<string, string>} [headers] @returns {Promise<T>} */
async function send(method, route, headers) {
  const response = await fetch(`${registryURL}ext/v1/${route}`, { method, headers: { ...pageHeader, ...headers } }).catch(() => {
    throw new Error("The registry does not answer. Check that it is running.");
  });
  const answer = await response.json().catch(() => undefined);
  if (!response.ok) throw new Error(answer?.message ?? `The registry answered ${response.status}.`);
  return answer;
}

/** @returns {Promise<Status>} */
export const readStatus = () => send("GET", "session");

/** @param {User} user @returns {User} */
function announce(user) {
  ifStorage(() => localStorage.removeItem(signedOutKey));
  otherTabs.postMessage(user.name);
  return user;
}

/** @param {string} name @param {string} password @returns {Promise<User>} */
export async function signIn(name, password) {
  const bytes = new TextEncoder().encode(`${name}:${password}`);
  return announce(await send("POST", "session", { Authorization: `Basic ${btoa(String.fromCharCode(...bytes))}` }));
}

/** @returns {Promise<void>} */
export async function signOut() {
  await send("DELETE", "session");
  ifStorage(() => localStorage.setItem(signedOutKey, "true"));
  otherTabs.postMessage(null);
}

/** @param {Provider} provider @param {boolean} switching @returns {Promise<string>} the provider's address for one sign-in */
async function beginSSO(provider, switching) {
  const afresh = switching || Boolean(ifStorage(() => localStorage.getItem(signedOutKey)));
  /** @type {{url: string}} */
  const { url } = await send("POST", link("session/sso", { iss: provider.issuer, afresh }));
  return url;
}

/**
 * Takes this tab to a provider. The way back stays in the tab and in no address, so no link can choose it.
 * @param {Provider} provider @param {boolean} switching @returns {Promise<void>}
 */
export async function leaveFor(provider, switching) {
  const url = await beginSSO(provider, switching);
  ifStorage(() => sessionStorage.setItem(returnKey, location.href));
  location.assign(url);
}

/** Opens a provider in a new tab, so that this one keeps all that it shows. @param {Provider} provider @returns {Promise<void>} */
export async function openBeside(provider) {
  takeWayBack(); // The new tab starts with a copy of this one's storage.
  const tab = window.open(); // A browser allows this only right after a click.
  if (!tab) throw new Error("The browser has blocked the provider's window. Allow pop-ups for this page, or sign in in another tab.");
  tab.opener = null;
  try {
    tab.location.href = await beginSSO(provider, false);
  } catch (error) {
    tab.close();
    throw error;
  }
}

/** @returns {string | undefined} the view that this tab left for a provider, which is then forgotten */
export function takeWayBack() {
  const address = ifStorage(() => sessionStorage.getItem(returnKey));
  ifStorage(() => sessionStorage.removeItem(returnKey));
  return address ?? undefined;
}

/** @param {URLSearchParams} answer what a provider has sent the browser back with @returns {Promise<User>} */
export async function finishSSO(answer) {
  const query = Object.fromEntries(["state", "code", "error", "iss"].map((name) => [name, answer.get(name)]));
  return announce(await send("POST", link("session/sso/finish", query)));
}

let startingOver = false;

// The router, which listens later, would take the reload over and only draw the view again.
window.navigation?.addEventListener("navigate", (event) => startingOver && event.stopImmediatePropagation());

/** Loads the page anew, so that nothing of the last user stays in it. @returns {void} */
export function startOver() {
  startingOver = true;
  location.reload();
}
