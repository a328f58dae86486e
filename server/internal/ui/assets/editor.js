// A text box with line numbers, colours and marked lines. The box itself is
// transparent, and lies exactly over a coloured copy of its text. Laying out a very
// long text twice takes seconds, so that one gets a plain box and no copy.

import { longestColouredText, mostColouredLines, numberedLine } from "./code.js";
import { h } from "./dom.js";
import { commonEnds } from "./lines.js";

export class Editor {
  box = h("textarea", { "aria-label": "Schema", spellcheck: "false", autocapitalize: "off" });
  #copy = h("pre", { class: "source", "aria-hidden": true });
  element = h("div", { class: "editor", tabindex: -1 }, h("div", "", this.#copy, this.box));
  /** The lines of the copy. @type {string[]} */
  #painted = [];

  /** @param {string} text */
  constructor(text) {
    this.box.value = text;
    this.box.addEventListener("input", () => this.#paint());
    this.#paint();
  }

  /** Makes anew only the lines that changed, so typing costs the same in a long text. @returns {void} */
  #paint() {
    const text = this.box.value, all = text.split("\n");
    const plain = this.element.classList.toggle("plain", all.length > mostColouredLines || text.length > longestColouredText);
    const lines = plain ? [] : all, { head, tail } = commonEnds(this.#painted, lines);
    const stale = new Range(), fresh = new DocumentFragment();
    stale.setStart(this.#copy, head);
    stale.setEnd(this.#copy, this.#painted.length - tail);
    stale.deleteContents();
    for (const line of lines.slice(head, lines.length - tail)) fresh.append(numberedLine(line, true));
    stale.insertNode(fresh);
    this.#painted = lines;
  }

  /** @param {number} count @returns {number} the length of the first lines, with their breaks */
  #offset(count) {
    return this.box.value.split("\n", count).reduce((offset, line) => offset + line.length + 1, 0);
  }

  /** @param {number} line counted from 1 @returns {void} */
  #scrollTo(line) {
    const element = this.#copy.children[line - 1];
    if (element instanceof HTMLElement) this.element.scrollTop = element.offsetTop - this.element.clientHeight / 2;
    else if (line > 0) this.box.scrollTop = line * parseFloat(getComputedStyle(this.box).lineHeight) - this.box.clientHeight / 2;
  }

  /** @param {number} line counted from 1 @returns {void} */
  #reveal(line) {
    this.#scrollTo(line);
    this.element.scrollIntoView({ block: "nearest" });
  }

  /** Replaces the text as typing would, so that the browser's undo takes it back. @param {string} text @returns {void} */
  replace(text) {
    const old = this.box.value, { head, tail } = commonEnds(old.split(""), text.split(""));
    const splitsPair = /[\uD800-\uDFFF]/.test(old.charAt(head - 1) + old.charAt(old.length - tail));
    const [start, kept] = splitsPair ? [0, 0] : [head, tail];
    this.box.focus({ preventScroll: true });
    if (text === old) return;
    this.box.setSelectionRange(start, old.length - kept);
    document.execCommand("insertText", false, text.slice(start, text.length - kept));
    if (this.box.value !== text) {
      this.box.value = text;
      this.box.dispatchEvent(new Event("input"));
    }
    this.#reveal(text.slice(0, head).split("\n").length);
  }

  /** @param {number} line counted from 1 @returns {void} */
  select(line) {
    this.box.focus({ preventScroll: true });
    this.box.setSelectionRange(this.#offset(line - 1), this.#offset(line) - 1);
    this.#reveal(line);
  }

  /** Marks these lines and no others, and scrolls to the first unless one is typing. @param {{bad?: number[], warn?: number[]}} lines counted from 1 @returns {void} */
  mark({ bad = [], warn = [] }) {
    for (const marked of this.#copy.querySelectorAll(".marked")) marked.className = "line";
    for (const line of warn) this.#copy.children[line - 1]?.setAttribute("class", "line marked tone-warn");
    for (const line of bad) this.#copy.children[line - 1]?.setAttribute("class", "line marked tone-bad");
    if (bad.length && document.activeElement !== this.box) this.#scrollTo(bad[0]);
  }
}
