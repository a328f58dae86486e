// Two texts line against line. Where there is no room, one goes above the other.

import { button } from "./actions.js";
import { highlight } from "./code.js";
import { h } from "./dom.js";
import { commonLines } from "./lines.js";

/** @typedef {{left?: number, right?: number, same: boolean}} Pair indexes of lines */

/** The fewest unchanged lines that are worth folding away. */
const shortestFold = 3;

/** A comma comes and goes with the next line, so it is no change. @param {string} line @returns {string} */
const essence = (line) => line.replace(/,$/, "");

/** @param {string[]} a @param {string[]} b @returns {Pair[]} */
function pairUp(a, b) {
  /** @type {Pair[]} */
  const pairs = [];
  let i = 0, j = 0;
  for (const [nextI, nextJ] of [...commonLines(a.map(essence), b.map(essence)), [a.length, b.length]]) {
    while (i < nextI || j < nextJ) pairs.push({ left: i < nextI ? i++ : undefined, right: j < nextJ ? j++ : undefined, same: false });
    if (i < a.length) pairs.push({ left: i++, right: j++, same: true });
  }
  return pairs;
}

/** @param {Pair[]} pairs @param {number} context @returns {{far: boolean, pairs: Pair[]}[]} stretches near a change, and far from any */
function stretches(pairs, context) {
  /** @type {{far: boolean, pairs: Pair[]}[]} */
  const found = [];
  pairs.forEach((pair, i) => {
    const far = pairs.slice(Math.max(0, i - context), i + context + 1).every(({ same }) => same);
    if (found.at(-1)?.far !== far) found.push({ far, pairs: [] });
    found.at(-1)?.pairs.push(pair);
  });
  return found;
}

/** @param {string[]} lines @param {number | undefined} index @param {string} style @returns {HTMLElement} */
function cell(lines, index, style) {
  return index === undefined ? h("div", "absent") : h("div", { class: style, "data-line": index + 1 }, highlight(lines[index] || " "));
}

/** @param {string} before @param {string} after @param {number} context unchanged lines shown around a change @returns {HTMLElement} */
export function sideBySide(before, after, context) {
  const a = before.split("\n"), b = after.split("\n");
  /** @param {Pair} pair @returns {HTMLElement} */
  const row = ({ left, right, same }) => h("div", "pair", cell(a, left, same ? "kept" : "removed tone-bad"), cell(b, right, same ? "" : "added tone-good"));
  return h("div", "diff", stretches(pairUp(a, b), context).map(({ far, pairs }) => {
    if (!far || pairs.length < shortestFold) return pairs.map(row);
    const fold = button(`Show ${pairs.length} unchanged lines`, "fold", () => {
      const unfolded = h("div", { tabindex: -1 }, pairs.map(row));
      fold.replaceWith(unfolded);
      unfolded.focus({ preventScroll: true });
    });
    return fold;
  }));
}
