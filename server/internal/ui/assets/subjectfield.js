// The name of a new subject, with its context picked apart from it.

import { button } from "./actions.js";
import { fill, h } from "./dom.js";
import { notice, select } from "./parts.js";
import { qualified, splitSubject } from "./scopes.js";

/** The choice that shows a box for a context's name. No context is called so, since all start with a dot. */
const another = "another";

export class SubjectField {
  #name = h("input", { name: "name", placeholder: "greetings-value", size: 32, autocomplete: "off" });
  #typedContext = h("input", { name: "newContext", placeholder: "eu", size: 12, autocomplete: "off" });
  #typedContextField = h("label", "", "Name of the context", this.#typedContext);
  #hint = h("div", "");
  #context;

  /** @param {string[]} contexts @param {string} subject @param {() => void} changed */
  constructor(contexts, subject, changed) {
    /** @type {[string, string][]} */
    const named = contexts.filter((name) => name !== ".").map((name) => [name, name]);
    this.#context = select("context", [[".", "Default"], ...named, [another, "Another…"]], ".");
    this.element = h("div", "stack tight",
      h("div", "row", h("label", "", "Context", this.#context), this.#typedContextField, h("label", "", "Subject", this.#name)),
      this.#hint);
    this.#name.value = subject;
    this.#tidy();
    this.element.addEventListener("input", () => {
      this.#tidy();
      changed();
    });
  }

  /** @returns {string} */
  get #chosenContext() {
    if (this.#context.value !== another) return this.#context.value;
    return `.${this.#typedContext.value.trim().replace(/^[:.]+|:$/g, "")}`;
  }

  /** All that has been typed, which may still lack a name. @returns {string} */
  get text() {
    return qualified(this.#chosenContext, this.#name.value.trim());
  }

  /** The subject, or the empty text while it lacks a name or its context does. @returns {string} */
  get value() {
    const name = this.#name.value.trim();
    const lacksName = name === "" || name.startsWith(":.");
    const lacksContext = this.#context.value === another && /^\.$|:/.test(this.#chosenContext);
    return lacksName || lacksContext ? "" : this.text;
  }

  /** @param {string} context @param {string} name @returns {void} */
  #choose(context, name) {
    const listed = [...this.#context.options].some(({ value }) => value === context);
    this.#context.value = listed ? context : another;
    this.#typedContext.value = listed ? "" : context.slice(1);
    this.#name.value = name;
  }

  /** Moves a context that was typed into the name to the picker, and asks about what only looks like one. @returns {void} */
  #tidy() {
    const typed = this.#name.value.trim();
    if (/^:\.[^:]*:/.test(typed)) {
      const { context, name } = splitSubject(typed);
      this.#choose(context, name);
    }
    this.#typedContextField.hidden = this.#context.value !== another;
    fill(this.#hint, this.#colonHint());
  }

  /** @returns {Child} */
  #colonHint() {
    if (this.#chosenContext.includes(":")) return notice("warn", "A context's name has no colon.", "Put the subject's name in its own box.");
    const [, context, name] = /^:?\.?([^:.][^:]*):(.*)$/s.exec(this.#name.value.trim()) ?? [];
    const adopt = () => {
      this.#choose(`.${context}`, name);
      this.#name.focus();
      this.element.dispatchEvent(new Event("input"));
    };
    return context && notice("warn", `“${context}:” is part of the name, and no context.`, button(`Use the context .${context}`, "compact", adopt));
  }
}
