// Shows the view that the address names.

import { admit } from "./account.js";
import { failure } from "./actions.js";
import { param, viewName } from "./address.js";
import { abandonReads } from "./api.js";
import { decodeView } from "./decode.js";
import { h } from "./dom.js";
import { loadFormats } from "./formats.js";
import { historyView } from "./history.js";
import { newSubjectView } from "./new.js";
import { refusalsView } from "./refusals.js";
import { route } from "./router.js";
import { searchView } from "./search.js";
import { syncSearchBox } from "./searchbox.js";
import { Slot } from "./slot.js";
import { subjectView } from "./subject.js";

const main = new Slot(/** @type {HTMLElement} */ (document.getElementById("main")));

/** @returns {Promise<Child> | Child} */
function view() {
  const subject = param("subject");
  if (subject !== null) return subjectView(subject);
  switch (viewName()) {
    case "": return searchView();
    case "history": return historyView();
    case "refusals": return refusalsView();
    case "decode": return decodeView();
    case "new": return newSubjectView();
    default: throw new Error("There is no such view.");
  }
}

/** @returns {Promise<Child>} */
async function viewOrFailure() {
  try {
    await loadFormats();
    return await view();
  } catch (error) {
    return [h("h1", "", "This cannot be shown"), failure(error, show), h("p", "", h("a", { href: "./" }, "Back to the subjects"))];
  }
}

/** @returns {void} */
function markSection() {
  const links = [...document.querySelectorAll(".top nav a")];
  const current = links.find((a) => param("subject") === null && a.getAttribute("href") === viewName()) ?? links[0];
  for (const a of links) a.ariaCurrent = a === current ? "true" : null;
}

/** @returns {Promise<void>} */
async function show() {
  abandonReads();
  syncSearchBox();
  markSection();
  if (!await main.show(viewOrFailure)) return;
  const [heading, tab, group] = ["h1", "[aria-current=page]", ".tabs [aria-current]"].map((selector) => main.element.querySelector(selector));
  document.title = [heading?.textContent, tab?.textContent, "Schema registry"].filter(Boolean).join(" · ");
  if (group instanceof HTMLElement) group.parentElement?.scrollTo({ left: group.offsetLeft - innerWidth / 3 });
  document.getElementById(location.hash.slice(1))?.scrollIntoView();
}

admit(main.element, () => route(main.element, show));
