// Three-way merge: two people's changes to one schema, in one text.

import { parseExactly } from "./api.js";
import { isJSON, jsonText } from "./code.js";
import { commonLines } from "./lines.js";

/** @typedef {Map<string, unknown>} Entries the members of a value in order, each under what identifies it on all three sides */
/** @typedef {{base: unknown, mine: unknown, theirs: unknown}} Sides a side is undefined where it lacks the value */

/** @param {unknown} a @param {unknown} b @returns {boolean} */
const same = (a, b) => JSON.stringify(a) === JSON.stringify(b);

/** @param {unknown} value @returns {value is Record<string, unknown>} */
const isObject = (value) => typeof value === "object" && value !== null && !Array.isArray(value) && !JSON.isRawJSON?.(value);

/** A field or a reference is known by its name, and any other item by its whole text. @param {unknown} list @returns {Entries} */
function itemEntries(list) {
  /** @type {Entries} */
  const entries = new Map();
  for (const item of Array.isArray(list) ? list : []) {
    const key = isObject(item) && typeof item.name === "string" ? item.name : JSON.stringify(item);
    entries.set(entries.has(key) ? `${key} (${entries.size + 1})` : key, item);
  }
  return entries;
}

/** @param {unknown} value @returns {Entries} */
const memberEntries = (value) => new Map(isObject(value) ? Object.entries(value) : []);

/** A line of the base is known by its number, and a run of new lines by its text and the line before it. @param {string[]} base @param {string[]} lines @returns {Entries} */
function lineEntries(base, lines) {
  /** @type {Entries} */
  const entries = new Map();
  let anchor = 0, done = 0;
  for (const [inBase, at] of [...commonLines(base, lines), [base.length, lines.length]]) {
    const added = lines.slice(done, at).join("\n");
    if (at > done) entries.set(`${anchor} ${added}`, added);
    anchor = inBase + 1;
    done = at + 1;
    if (at < lines.length) entries.set(String(anchor), lines[at]);
  }
  return entries;
}

/** My order, with each key that only they have after the one that precedes it on their side. @param {Entries} mine @param {Entries} theirs @returns {string[]} */
function mergedOrder(mine, theirs) {
  /** @type {Map<string, string[]>} */
  const followers = new Map([...mine.keys()].map((key) => [key, []]));
  /** @type {string[]} */
  const leading = [];
  let run = leading;
  for (const key of theirs.keys()) {
    const shared = followers.get(key);
    if (shared) run = shared;
    else run.push(key);
  }
  return [...leading, ...[...followers].flatMap(([key, rest]) => [key, ...rest])];
}

/** @param {Entries} some @param {Entries} other @returns {string[]} the keys of some that other has too, in the order of some */
const sharedKeys = (some, other) => [...some.keys()].filter((key) => other.has(key));

/** The keys that both sides have replaced, or removed and added something else. @param {Entries} base @param {Entries} mine @param {Entries} theirs @returns {string[]} */
function replacedByBoth(base, mine, theirs) {
  /** @param {Entries} side @param {Entries} other @returns {boolean} */
  const addsAlone = (side, other) => [...side.keys()].some((key) => !base.has(key) && !other.has(key));
  return addsAlone(mine, theirs) && addsAlone(theirs, mine) ? [...base.keys()].filter((key) => !mine.has(key) && !theirs.has(key)) : [];
}

export class Merge {
  /** The places that both changed, which a person should look at. @type {string[]} */
  conflicts = [];

  /** JSON is merged by its structure, so its layout does not count. @param {{base: string, mine: string, theirs: string}} sides @returns {string} */
  text({ base, mine, theirs }) {
    if (mine === base) return theirs;
    if (!isJSON(mine) || !isJSON(theirs)) return this.#lines(base.split("\n"), mine.split("\n"), theirs.split("\n"));
    /** @param {string} text @returns {unknown} */
    const parse = (text) => (isJSON(text) ? parseExactly(text) : undefined);
    return jsonText(this.value({ base: parse(base), mine: parse(mine), theirs: parse(theirs) }, []));
  }

  /** Where both changed a value and only one can stay, it is mine. @param {Sides} sides @param {string[]} path @returns {unknown} */
  value({ base, mine, theirs }, path) {
    if (same(mine, base) || same(mine, theirs)) return theirs;
    if (same(theirs, base)) return mine;
    if (isObject(mine) && isObject(theirs)) {
      return Object.fromEntries(this.#entries(memberEntries(base), memberEntries(mine), memberEntries(theirs), path));
    }
    if (Array.isArray(mine) && Array.isArray(theirs)) return this.#items(itemEntries(base), itemEntries(mine), itemEntries(theirs), path);
    this.conflicts.push(path.join(".") || "the whole schema");
    return mine;
  }

  /** @param {Entries} base @param {Entries} mine @param {Entries} theirs @param {string[]} path @returns {[string, unknown][]} */
  #entries(base, mine, theirs, path) {
    return mergedOrder(mine, theirs).flatMap((key) => {
      const merged = this.value({ base: base.get(key), mine: mine.get(key), theirs: theirs.get(key) }, [...path, key]);
      return merged === undefined ? [] : [[key, merged]];
    });
  }

  /** @param {Entries} base @param {Entries} mine @param {Entries} theirs @param {string[]} path @returns {unknown[]} */
  #items(base, mine, theirs, path) {
    if (!same(sharedKeys(base, theirs), sharedKeys(theirs, base))) this.conflicts.push(`the order of ${path.join(".") || "the list"}`);
    this.conflicts.push(...replacedByBoth(base, mine, theirs).map((key) => [...path, key].join(".")));
    return this.#entries(base, mine, theirs, path).map(([, item]) => item);
  }

  /** Where both rewrote a line, both new lines stay. @param {string[]} base @param {string[]} myLines @param {string[]} theirLines @returns {string} */
  #lines(base, myLines, theirLines) {
    const [old, mine, theirs] = [base, myLines, theirLines].map((lines) => lineEntries(base, lines));
    this.conflicts.push(...replacedByBoth(old, mine, theirs).map((key) => `“${String(old.get(key)).trim()}”`));
    return this.#entries(old, mine, theirs, []).map(([, line]) => line).join("\n");
  }
}
