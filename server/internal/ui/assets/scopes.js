// Subjects, contexts and the other scopes that a setting may have.

/** Takes a subject apart as the registry does. @param {string} subject @returns {{context: string, name: string}} */
export function splitSubject(subject) {
  const [prefix = "", context = "."] = /^:(\.[^:]*):?/.exec(subject) ?? [];
  return { context, name: subject.slice(prefix.length) };
}

/** @param {string} context @param {string} name @returns {string} */
export const qualified = (context, name) => (context === "." ? name : `:${context}:${name}`);

/** A scope as the end of a sentence. @param {string} scope @param {string} subject the one that is shown @returns {string} */
export function scopeName(scope, subject) {
  const { context, name } = splitSubject(scope);
  if (context === ".__GLOBAL") return "all contexts";
  if (name === "" || name === "*") return context === "." ? "the default context" : `the context ${context}`;
  return scope === subject ? "this subject" : `the prefix ${scope}`;
}

/** Where a setting comes from. @param {string | undefined} scope @param {string} subject @returns {string} */
export const origin = (scope, subject) => (scope === undefined ? "The registry's default" : `Set on ${scopeName(scope, subject)}`);
