// What the caller may do, where no subject is known yet. A subject's settings say the rest.

import { get } from "./api.js";

/** @returns {Promise<boolean>} */
export async function mayWriteSomewhere() {
  /** @type {{grants: {allow: string[]}[]}} */
  const { grants } = await get("ext/v1/whoami");
  return grants.some(({ allow }) => allow.includes("write") || allow.includes("admin"));
}
