// The page that a provider sends the browser back to. It hands the provider's answer to the registry.

import { fill, h } from "./dom.js";
import { finishSSO, takeWayBack } from "./session.js";

const card = /** @type {HTMLElement} */ (document.querySelector(".signin"));
const answer = new URLSearchParams(location.search);
history.replaceState(null, "", location.pathname); // The code is not to stay in the tab's history.

// A tab without a way back was opened beside one whose session had ended.
const wayBack = takeWayBack();
const back = h("p", "", h("a", { href: wayBack ?? "./" }, "Back to the registry"));
try {
  const { name } = await finishSSO(answer);
  fill(card, h("h1", "", "Signed in"), h("p", "muted", `You are signed in as ${name}.`), back);
  if (wayBack) location.replace(wayBack);
  else window.close();
} catch (error) {
  const reason = error instanceof Error ? error.message : String(error);
  fill(card, h("h1", "", "You are not signed in"), h("div", { role: "alert", class: "notice tone-bad" }, reason), back);
}
