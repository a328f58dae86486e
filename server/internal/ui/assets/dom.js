// Making elements. Nothing here, or anywhere, parses markup.

/** @param {Child} child @returns {child is false | null | undefined | ""} */
const isNothing = (child) => child === false || child === null || child === undefined || child === "";

/** @param {Child} child @returns {boolean} */
export const isEmpty = (child) => (Array.isArray(child) ? child.every(isEmpty) : isNothing(child));

/** Adds to what an element holds. @param {Element} element @param {Child} child @returns {void} */
export function append(element, child) {
  if (Array.isArray(child)) {
    for (const part of child) append(element, part);
  } else if (!isNothing(child)) {
    element.append(typeof child === "number" ? String(child) : child);
  }
}

/** Replaces what an element holds. @param {Element} element @param {Child[]} children @returns {void} */
export function fill(element, ...children) {
  element.replaceChildren();
  append(element, children);
}

/** A large schema calls this 100,000 times. @template {Element} E @param {E} element @param {Attributes | string} attributes @param {Child[]} children @returns {E} */
function dress(element, attributes, children) {
  if (typeof attributes === "object") {
    for (const [name, value] of Object.entries(attributes)) {
      if (value !== undefined && value !== false) element.setAttribute(name, String(value));
    }
  } else if (attributes) {
    element.setAttribute("class", attributes);
  }
  append(element, children);
  return element;
}

/**
 * Makes an element. A string in place of the attributes is its class.
 * @template {keyof HTMLElementTagNameMap} K
 * @param {K} tag @param {Attributes | string} attributes @param {Child[]} children @returns {HTMLElementTagNameMap[K]}
 */
export function h(tag, attributes, ...children) {
  return dress(document.createElement(tag), attributes, children);
}

/** @param {string} tag @param {Attributes} attributes @param {Child[]} children @returns {SVGElement} */
export function svg(tag, attributes, ...children) {
  return dress(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
}
