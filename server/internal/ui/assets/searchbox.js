// The search box at the top of every view.

import { link, param } from "./address.js";
import { searchSwitches } from "./search.js";

const pauseBeforeSearch = 200;

const box = /** @type {HTMLInputElement} */ (document.getElementById("search"));
let timer = 0;

/** The address that typing last led to, whose arrival must not disturb further typing. */
let typed = "";

/** One search is one step back, however many letters it took. @returns {void} */
function searchAsTyped() {
  typed = new URL(link("./", { q: box.value || null, ...searchSwitches() }), location.href).href;
  if (param("q") === null) location.assign(typed);
  else location.replace(typed);
}

/** Makes the box say what the address says. @returns {void} */
export function syncSearchBox() {
  if (location.href !== typed) {
    clearTimeout(timer);
    box.value = param("q") ?? "";
  }
  typed = "";
}

box.addEventListener("input", () => {
  clearTimeout(timer);
  if (window.navigation) timer = setTimeout(searchAsTyped, pauseBeforeSearch); // A load would take the focus away.
});

document.addEventListener("keydown", (event) => {
  if (event.key === "/" && !event.ctrlKey && !event.metaKey && !document.activeElement?.matches("input, textarea, select")) {
    event.preventDefault();
    box.select();
  }
});
