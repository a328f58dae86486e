// Laying out and highlighting source text.

import { h } from "./dom.js";

/** Beyond this many lines, text is shown without colours to keep the page quick. */
const mostColouredLines = 5000;
const lineWidth = 64;

/** @type {Record<string, string>} */
export const formatNames = { AVRO: "Avro", PROTOBUF: "Protobuf", JSON: "JSON Schema" };

/**
 * Indents JSON text, keeping short values on one line. It works on tokens, so
 * numbers keep their spelling and keys their order.
 * @param {string} text @returns {string}
 */
export function indentJSON(text) {
  /** @type {{open: string, items: string[]}[]} */
  const outer = [];
  let level = { open: "", items: [""] };
  for (const [token] of text.matchAll(/"(?:[^"\\]|\\.)*"|[{}[\],:]|[^\s{}[\],:"]+/g)) {
    let piece = token === ":" ? ": " : token;
    if (token === "{" || token === "[") {
      outer.push(level);
      level = { open: token, items: [""] };
      continue;
    } else if (token === ",") {
      level.items.push("");
      continue;
    } else if (token === "}" || token === "]") {
      const flat = level.items.join(", ");
      const fits = flat === "" || (flat.length < lineWidth && outer.length > 1 && !flat.includes("\n"));
      piece = fits ? level.open + flat + token : `${level.open}\n  ${level.items.join(",\n").replaceAll("\n", "\n  ")}\n${token}`;
      level = outer.pop() ?? level;
    }
    level.items[level.items.length - 1] += piece;
  }
  return outer.length ? text : level.items.join(", ");
}

/** A schema's text as a person would write it. @param {Content} content @returns {string} */
export function readable({ schemaType, schema = "" }) {
  return schemaType === "PROTOBUF" ? schema.trimEnd() : indentJSON(schema);
}

const tokenKinds = ["comment", "key", "string", "number", "word"];
const tokenPattern = new RegExp([
  /(\/\/.*|--\s.*)/,
  /("(?:[^"\\]|\\.)*"(?=:))/,
  /("(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*')/,
  /((?<![\w.])-?\d[\w.+-]*)/,
  /\b(true|false|null|syntax|package|import|option|message|enum|oneof|map|repeated|optional|required|reserved|extend|service|rpc|CREATE|ALTER|TABLE|USING|NOT NULL|COMMENT)\b/,
].map((part) => part.source).join("|"), "g");

/** @param {string} line @returns {Child} */
export function highlight(line) {
  /** @type {Child[]} */
  const parts = [];
  let done = 0;
  for (const match of line.matchAll(tokenPattern)) {
    const kind = tokenKinds[match.slice(1).findIndex(Boolean)];
    parts.push(line.slice(done, match.index), h("span", `token-${kind}`, match[0]));
    done = match.index + match[0].length;
  }
  return [parts, line.slice(done)];
}

/** Text with line numbers. @param {string} text @returns {HTMLElement} */
export function source(text) {
  const lines = text.split("\n");
  return h("pre", "source", lines.map((line) => h("span", "line", lines.length > mostColouredLines ? line : highlight(line), "\n")));
}

/** @param {unknown} value @returns {HTMLElement} */
export const jsonBlock = (value) => h("pre", "", highlight(indentJSON(JSON.stringify(value))));
