// Places that an answer fills when it comes.

import { failure } from "./actions.js";
import { fill, h } from "./dom.js";

/** @typedef {(question: {wanted: () => boolean, progress: (sofar: Child) => void}) => Promise<Child> | Child} Render */

/** Answers can overtake each other, so a slot shows only that to its newest question. */
export class Slot {
  #question = 0;

  /** @param {HTMLElement} element */
  constructor(element) {
    this.element = element;
  }

  /** Marks what is shown, and any answer under way, as out of date. @returns {void} */
  outdate() {
    this.#question++;
    this.element.setAttribute("aria-busy", "true");
  }

  /** @param {Render} render @returns {Promise<boolean>} whether the outcome was still wanted */
  async show(render) {
    this.outdate();
    const asked = this.#question, wanted = () => asked === this.#question;
    /** @param {Child} content @returns {void} */
    const put = (content) => {
      if (wanted()) fill(this.element, content);
    };
    try {
      put(await render({ wanted, progress: put }));
    } catch (error) {
      put(failure(error, () => void this.show(render)));
    }
    if (wanted()) this.element.removeAttribute("aria-busy");
    return wanted();
  }
}

/** The answers that elements made by later still wait for. @type {Set<Promise<boolean>>} */
const pending = new Set();

/** Waits until the view has its full height. @returns {Promise<unknown>} */
export const settled = () => Promise.all(pending);

/** An element that fills in on its own. @param {Render} render @returns {HTMLElement} */
export function later(render) {
  const slot = new Slot(h("div", "stack"));
  const shown = slot.show(render);
  pending.add(shown);
  shown.then(() => pending.delete(shown));
  return slot.element;
}
