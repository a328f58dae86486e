// Elements that all views are made of. Nothing here, or anywhere, parses markup.

/** @param {Child} child @returns {(Node | string)[]} */
function nodes(child) {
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

/** @param {Tone} tone @param {Child} text @returns {HTMLElement} */
export const badge = (tone, text) => h("span", `badge tone-${tone}`, text);

/** @param {string[] | undefined} names @returns {Child} */
export const tags = (names) => names?.map((name) => [badge("tag", name), " "]);

/** @param {Tone} tone @param {string} lead @param {Child[]} text @returns {HTMLElement} */
export const notice = (tone, lead, ...text) => h("div", `notice tone-${tone}`, h("strong", "", lead), " ", text);

/** @param {unknown} error @returns {HTMLElement} */
export function failure(error) {
  return h("div", { role: "alert", class: "notice tone-bad" }, error instanceof Error ? error.message : String(error));
}

/** @param {Child} title @param {Child} aside @param {Child[]} body @returns {HTMLElement} */
export function card(title, aside, ...body) {
  return h("section", "card", h("header", "row spread", h("h2", "", title), aside && h("div", "muted small", aside)), body);
}

/** @param {Child[]} text @returns {HTMLElement} */
export const nothing = (...text) => h("p", "padded muted", text);

/** @param {string[]} headings @param {Child[][]} rows @returns {HTMLElement} */
export function table(headings, rows) {
  return h("table", "listing",
    h("thead", "", h("tr", "", headings.map((heading) => h("th", { scope: "col" }, heading)))),
    h("tbody", "", rows.map((row) => h("tr", "", row.map((cell, i) =>
      h("td", { "data-heading": headings[i] }, nodes(cell).length > 0 && h("span", "", cell)))))));
}

/** @param {[string, Child][]} pairs @returns {HTMLElement} */
export const facts = (pairs) => h("dl", "padded", pairs.map(([name, value]) => [h("dt", "", name), h("dd", "", value)]));

/** @param {string | number} moment @returns {HTMLElement} */
export function time(moment) {
  const date = new Date(moment);
  return h("time", { datetime: date.toISOString(), title: date.toISOString() }, date.toLocaleString([], { dateStyle: "medium", timeStyle: "short" }));
}

/** @param {string} name @param {[string, string][]} options values and labels @param {string} chosen @returns {HTMLSelectElement} */
export function select(name, options, chosen) {
  return h("select", { name }, options.map(([value, label]) => h("option", { value, selected: value === chosen }, label)));
}

/**
 * Shows a dialog. Cancel has the focus, so a stray Enter destroys nothing.
 * @param {string} title @param {Child} body @param {string} [verb] the button that agrees, if any @returns {Promise<boolean>}
 */
export function ask(title, body, verb) {
  const dialog = h("dialog", { "aria-label": title }, h("div", "stack", h("h2", "", title), body,
    h("form", { method: "dialog", class: "row" },
      h("button", { autofocus: true }, verb ? "Cancel" : "Close"),
      verb && h("button", { value: "yes", class: "danger" }, verb))));
  document.body.append(dialog);
  dialog.showModal();
  return new Promise((resolve) => dialog.addEventListener("close", () => {
    dialog.remove();
    resolve(dialog.returnValue === "yes");
  }));
}

/**
 * A button that runs once at a time, and shows why if it fails.
 * @param {string} label @param {Attributes | string} attributes @param {() => Promise<void> | void} action @returns {HTMLButtonElement}
 */
export function button(label, attributes, action) {
  const element = h("button", attributes, label);
  let running = false;
  element.type = "button";
  element.addEventListener("click", async () => {
    if (running) return;
    running = true;
    try {
      await action();
    } catch (error) {
      await ask("That was not done", failure(error));
    }
    running = false;
  });
  return element;
}
