// Which lines two texts have in common.

/** The most added and removed lines that are searched for. Texts further apart share only their two ends. */
const mostEdits = 2000;

/** @param {string[]} a @param {string[]} b @returns {{head: number, tail: number}} how many lines are the same at each end */
export function commonEnds(a, b) {
  const shorter = Math.min(a.length, b.length);
  let head = 0, tail = 0;
  while (head < shorter && a[head] === b[head]) head++;
  while (head + tail < shorter && a.at(-1 - tail) === b.at(-1 - tail)) tail++;
  return { head, tail };
}

/**
 * A longest common subsequence by Myers' method. Each round allows one more
 * edit, and notes how far into a that gets on each diagonal.
 * @param {string[]} a @param {string[]} b @returns {[number, number][]}
 */
function longestCommon(a, b) {
  /** @type {Int32Array[]} */
  const rounds = [];
  /** The best way onto a diagonal, by the lines removed so far. @param {number} edits @param {number} removed @returns {{start: number, from: number}} */
  const entry = (edits, removed) => {
    if (edits === 0) return { start: 0, from: 0 };
    const before = rounds[edits - 1];
    const adds = removed === 0 || (removed < edits && before[removed - 1] < before[removed]);
    return adds ? { start: before[removed], from: removed } : { start: before[removed - 1] + 1, from: removed - 1 };
  };
  /** @param {number} edits @param {number} removed @returns {[number, number][]} */
  const retrace = (edits, removed) => {
    /** @type {[number, number][]} */
    const pairs = [];
    for (; edits >= 0; edits--) {
      const { start, from } = entry(edits, removed);
      for (let i = rounds[edits][removed] - 1; i >= start; i--) pairs.push([i, i + edits - 2 * removed]);
      removed = from;
    }
    return pairs.reverse();
  };
  for (let edits = 0; edits <= mostEdits; edits++) {
    rounds.push(new Int32Array(edits + 1));
    for (let removed = 0; removed <= edits; removed++) {
      const shift = edits - 2 * removed;
      let i = entry(edits, removed).start;
      while (i < a.length && a[i] === b[i + shift]) i++;
      rounds[edits][removed] = i;
      if (i >= a.length && i + shift >= b.length) return retrace(edits, removed);
    }
  }
  return [];
}

/** @param {string[]} a @param {string[]} b @returns {[number, number][]} the indexes of the lines that stay */
export function commonLines(a, b) {
  const { head, tail } = commonEnds(a, b);
  /** @param {number} i @param {number} j @param {number} length @returns {[number, number][]} */
  const run = (i, j, length) => Array.from({ length }, (_, k) => [i + k, j + k]);
  const middle = longestCommon(a.slice(head, a.length - tail), b.slice(head, b.length - tail));
  return [...run(0, 0, head), ...middle.flatMap(([i, j]) => run(head + i, head + j, 1)), ...run(a.length - tail, b.length - tail, tail)];
}
