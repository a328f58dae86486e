// Making elements. Nothing here, or anywhere, parses markup.

/** @param {Child} child @returns {(Node | string)[]} */
export function nodes(child) {
  if (Array.isArray(child)) return child.flatMap(nodes);
  if (child === false || child === null || child === undefined || child === "") return [];
  return [typeof child === "number" ? String(child) : child];
}

/** Replaces what an element holds. @param {Element} element @param {Child[]} children @returns {void} */
export function fill(element, ...children) {
  element.replaceChildren();
  for (const node of nodes(children)) element.append(node);
}

/** @template {Element} E @param {E} element @param {Attributes | string} attributes @param {Child[]} children @returns {E} */
function dress(element, attributes, children) {
  for (const [name, value] of Object.entries(typeof attributes === "string" ? { class: attributes || undefined } : attributes)) {
    if (value !== undefined && value !== false) element.setAttribute(name, String(value));
  }
  fill(element, children);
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
