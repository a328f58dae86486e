// Two texts side by side, line against line.

import { highlight } from "./code.js";
import { h } from "./dom.js";

/** The largest table of line pairs that is searched; a larger middle is shown as replaced. */
const mostPairs = 4_000_000;

/** A comma comes and goes with the next line, so it is no change. @param {string} line @returns {string} */
const essence = (line) => line.replace(/,$/, "");

/**
 * The indexes of the lines that stay: a longest common subsequence.
 * @param {string[]} a @param {string[]} b @returns {[number, number][]}
 */
function commonLines(a, b) {
  let head = 0, tail = 0;
  while (head < Math.min(a.length, b.length) && a[head] === b[head]) head++;
  while (head + tail < Math.min(a.length, b.length) && a.at(-1 - tail) === b.at(-1 - tail)) tail++;
  /** @type {[number, number][]} */
  const pairs = Array.from({ length: head }, (_, i) => [i, i]);
  const n = a.length - head - tail, m = b.length - head - tail;
  if (n * m <= mostPairs) {
    const longest = Array.from({ length: n + 1 }, () => new Uint16Array(m + 1));
    for (let i = n - 1; i >= 0; i--) {
      for (let j = m - 1; j >= 0; j--) {
        longest[i][j] = a[head + i] === b[head + j] ? longest[i + 1][j + 1] + 1 : Math.max(longest[i + 1][j], longest[i][j + 1]);
      }
    }
    for (let i = 0, j = 0; i < n && j < m;) {
      if (a[head + i] === b[head + j]) pairs.push([head + i++, head + j++]);
      else if (longest[i + 1][j] >= longest[i][j + 1]) i++;
      else j++;
    }
  }
  for (let k = tail; k > 0; k--) pairs.push([a.length - k, b.length - k]);
  return pairs;
}

/** @param {string | undefined} line @param {string} style @returns {HTMLElement} */
const cell = (line, style) => h("td", line === undefined ? "absent" : style, highlight(line || " "));

/** @param {[string, string]} headings @param {string} before @param {string} after @returns {HTMLElement} */
export function sideBySide(headings, before, after) {
  const a = before.split("\n"), b = after.split("\n");
  /** @type {HTMLElement[]} */
  const rows = [];
  let i = 0, j = 0;
  for (const [nextI, nextJ] of [...commonLines(a.map(essence), b.map(essence)), [a.length, b.length]]) {
    while (i < nextI || j < nextJ) {
      rows.push(h("tr", "", cell(i < nextI ? a[i++] : undefined, "changed tone-bad"), cell(j < nextJ ? b[j++] : undefined, "changed tone-good")));
    }
    if (i < a.length) rows.push(h("tr", "", cell(a[i++], ""), cell(b[j++], "")));
  }
  return h("div", { class: "scroll", tabindex: 0 },
    h("table", "diff", h("thead", "", h("tr", "", headings.map((text) => h("th", { scope: "col" }, text)))), h("tbody", "", rows)));
}
