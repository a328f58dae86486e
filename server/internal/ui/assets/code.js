// Laying out and highlighting source text.

import { h } from "./dom.js";

/** Beyond these sizes, a text or a line is shown without colours to keep the page quick. */
export const mostColouredLines = 5000;
const longestColouredLine = 2000;
export const longestColouredText = 200_000;

/** A value shorter than this stays on one line. A long text gets the larger width in the editor. */
const lineWidth = 64, wideLineWidth = 240;

/**
 * Indents valid JSON, keeping short values on one line. It works on tokens, so
 * numbers keep their spelling and keys their order.
 * @param {string} text @param {number} [width] @returns {string}
 */
export function indentJSON(text, width = lineWidth) {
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
      const listsObjects = token === "]" && flat.startsWith("{");
      const fits = flat === "" || (flat.length < width && outer.length > 1 && !flat.includes("\n") && !listsObjects);
      piece = fits ? level.open + flat + token : `${level.open}\n  ${level.items.join(",\n").replaceAll("\n", "\n  ")}\n${token}`;
      level = outer.pop() ?? level;
    }
    level.items[level.items.length - 1] += piece;
  }
  return level.items[0];
}

/** @param {string} text @returns {boolean} */
export function isJSON(text) {
  try {
    JSON.parse(text);
    return true;
  } catch {
    return false;
  }
}

/** A schema's text as a person would write it. One that is no JSON stays as it is. @param {Pick<Content, "schema">} content @returns {string} */
export function readable({ schema = "" }) {
  return isJSON(schema) ? indentJSON(schema) : schema.trimEnd();
}

/** A text box takes time for each of its lines, so a long schema gets fewer and wider ones. @param {Pick<Content, "schema">} content @returns {string} */
export function editable({ schema = "" }) {
  return schema.length > longestColouredText && isJSON(schema) ? indentJSON(schema, wideLineWidth) : readable({ schema });
}

const tokenKinds = ["comment", "key", "string", "number", "word"];
const tokenPattern = new RegExp([
  /(\/\/.*|#.*|\/\*.*?\*\/|--\s.*)/,
  /("(?:[^"\\]|\\.)*"(?=:))/,
  /("(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*')/,
  /((?<![\w.])-?\d[\w.+-]*)/,
  /\b(true|false|null|syntax|package|import|option|message|enum|oneof|map|repeated|optional|required|reserved|extend|service|rpc|namespace|include|struct|union|exception|typedef|const|CREATE|ALTER|TABLE|USING|NOT NULL|COMMENT)\b/,
].map((part) => part.source).join("|"), "g");

/** @param {string} line @returns {Child} */
export function highlight(line) {
  if (line.length > longestColouredLine) return line;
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

/** @param {string} text @param {boolean} coloured @returns {HTMLElement} */
export const numberedLine = (text, coloured) => h("span", "line", coloured ? highlight(text) : text, text === "" && "\n");

/** A long text is cut into pieces that a browser can pass over. */
const linesPerPiece = 400;

/** Text with line numbers. @param {string} text @returns {HTMLElement} */
export function source(text) {
  const lines = text.split("\n"), coloured = lines.length <= mostColouredLines;
  const element = h("pre", "source");
  for (let start = 0; start < lines.length; start += linesPerPiece) {
    const piece = lines.slice(start, start + linesPerPiece).map((line) => numberedLine(line, coloured));
    piece.forEach((line, i) => line.setAttribute("data-line", String(start + i + 1))); // A counter would start anew in each piece.
    element.append(h("div", start > 0 ? "deferred" : "", piece));
  }
  return element;
}

/** @param {unknown} value @returns {string} */
export const jsonText = (value) => indentJSON(JSON.stringify(value));

/** @param {unknown} value @returns {HTMLElement} */
export const jsonBlock = (value) => h("pre", "", highlight(jsonText(value)));
