// Shows the view that the address names.

import { here } from "./api.js";
import { decodeView } from "./decode.js";
import { failure, fill, h } from "./dom.js";
import { historyView } from "./history.js";
import { searchView } from "./search.js";
import { subjectView } from "./subject.js";
import { newSubjectView } from "./try.js";

const view = location.pathname.slice(location.pathname.lastIndexOf("/") + 1);
const subject = here.get("subject");

/** @returns {Promise<Child> | Child} */
function render() {
  if (subject !== null) return subjectView(view, subject);
  switch (view) {
    case "": return searchView();
    case "history": return historyView();
    case "decode": return decodeView();
    case "new": return newSubjectView();
    default: throw new Error("There is no such view.");
  }
}

const searchBox = /** @type {HTMLInputElement} */ (document.getElementById("search"));
searchBox.value = here.get("q") ?? "";
document.addEventListener("keydown", (event) => {
  if (event.key === "/" && !document.activeElement?.matches("input, textarea, select")) {
    event.preventDefault();
    searchBox.select();
  }
});

const section = subject === null && ["history", "decode"].includes(view) ? view : "./";
document.querySelector(`.top nav a[href="${section}"]`)?.setAttribute("aria-current", "true");

const main = /** @type {HTMLElement} */ (document.getElementById("main"));
try {
  fill(main, h("div", "stack", await render()));
} catch (error) {
  fill(main, h("div", "stack", h("h1", "", "This cannot be shown"), failure(error), h("a", { href: "./" }, "Back to the subjects")));
}
document.title = `${main.querySelector("h1")?.textContent} · Schema registry`;
main.removeAttribute("aria-busy");
