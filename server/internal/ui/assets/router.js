// Follows links and forms without loading the page anew, where the browser can.
// Elsewhere each is an ordinary load, and the views work the same.

import { settled } from "./slot.js";

/** @param {string} url @returns {string} */
const folderOf = (url) => new URL(".", url).href;

let rewriting = false;

/** Makes the address say what the view has come to show, without showing it anew. @param {string} address @returns {void} */
export function rewriteAddress(address) {
  rewriting = true;
  try {
    history.replaceState(null, "", address);
  } finally {
    rewriting = false;
  }
}

/**
 * The control that had the focus has been replaced, so its successor gets it:
 * the same tab or version, or else the start of the view.
 * @param {HTMLElement} main @param {string | null | undefined} group the label of the links that one was in @returns {void}
 */
function refocus(main, group) {
  const successor = [...main.querySelectorAll("nav")].find((nav) => nav.ariaLabel === group)?.querySelector("[aria-current]");
  (successor instanceof HTMLElement ? successor : main).focus({ preventScroll: true });
}

/** @param {HTMLElement} main @param {() => Promise<void>} show fills it with the view that the address names @returns {void} */
export function route(main, show) {
  window.navigation?.addEventListener("navigate", (event) => {
    if (rewriting || !event.canIntercept || event.hashChange || folderOf(event.destination.url) !== folderOf(location.href)) return;
    const group = document.activeElement?.closest("nav")?.ariaLabel;
    const handler = async () => {
      document.querySelector("dialog")?.close();
      await show();
      if (!event.signal.aborted && !document.activeElement?.matches("input, textarea")) refocus(main, group);
      // The browser scrolls back to where one was when this ends, so by then the view must be as long as it was.
      if (event.navigationType === "traverse") await settled();
    };
    event.intercept({ focusReset: "manual", handler });
  });
  // A browser without that keeps whole pages to go back to, which may be out of date.
  addEventListener("pageshow", (event) => event.persisted && show());
  show();
}
