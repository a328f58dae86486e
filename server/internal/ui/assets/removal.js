// Requests that may remove a version. Like the commands, they stop if it is in use.

import { ask } from "./actions.js";
import { ApiError, call } from "./api.js";
import { h } from "./dom.js";

const checkUse = "X-Registry-Check-Use";

/** The registry ends a refusal with this if the caller may overrule it. That of a policy lacks it. */
const overrulable = ` Leave out the ${checkUse} header to go ahead.`;

/**
 * Sends the request. If it would remove a version in use, it names the users and asks first.
 * If the registry went ahead without a full look for users, it says so afterwards.
 * @param {string} method @param {string} path @param {string} verb @returns {Promise<boolean>} false if the user declines
 */
export async function removeWithCare(method, path, verb) {
  /** @type {HTMLElement[]} */
  const warnings = [];
  /** @param {string} message */
  const onWarning = (message) => warnings.push(h("p", "notice tone-warn", message));
  try {
    await call(method, path, undefined, { headers: { [checkUse]: "true" }, onWarning });
  } catch (error) {
    if (!(error instanceof ApiError && error.message.endsWith(overrulable))) throw error;
    const users = h("p", "notice tone-warn", error.message.slice(0, -overrulable.length));
    if (!await ask("This is still in use", users, `${verb} anyway`)) return false;
    await call(method, path);
  }
  if (warnings.length > 0) {
    await ask("Done, but not all users were looked for", [warnings, h("p", "muted small", "The history can undo this.")]);
  }
  return true;
}
