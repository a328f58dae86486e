// A picture of the subjects that one uses, and of those that use it.

import { link } from "./address.js";
import { h, svg } from "./dom.js";

/** In pixels. A name is set in a fixed-width font, so its width is known. */
const sizes = { letter: 7.3, line: 17, padding: 12, across: 60, down: 12, margin: 16 };

/** A long name takes several lines, broken after a separator if it has one. Any part of it may be what tells it from its neighbours. */
const nameLine = /.{1,36}$|.{1,35}[.:_/-]|.{1,36}/gsu;
const fewestLetters = 12;

/** A short column is centred beside a tall one, but sinks by no more than this, so that it stays in sight. */
const mostDrop = 160;

/** @typedef {{node: GraphNode, lines: string[], x: number, y: number, width: number, height: number}} Box */

/** @param {GraphNode} node @returns {Box} a box that has no place yet */
function boxOf(node) {
  const lines = node.subject.match(nameLine) ?? [""];
  const letters = Math.max(fewestLetters, ...lines.map((line) => [...line].length));
  const width = Math.ceil(letters * sizes.letter) + 2 * sizes.padding;
  const height = (lines.length + (node.deleted ? 1 : 0)) * sizes.line + 2 * sizes.padding;
  return { node, lines, x: 0, y: 0, width, height };
}

/** @param {Box[]} column @returns {number} */
const heightOf = (column) => column.reduce((sum, box) => sum + box.height + sizes.down, -sizes.down);

/** Places the boxes, one column to a distance: referrers on the left, targets on the right. @param {Box[]} boxes @returns {{width: number, height: number}} */
function layOut(boxes) {
  const distances = [...new Set(boxes.map(({ node }) => node.distance))].sort((a, b) => a - b);
  const columns = distances.map((distance) => boxes.filter(({ node }) => node.distance === distance));
  const tallest = Math.max(...columns.map(heightOf));
  let x = sizes.margin;
  for (const column of columns) {
    const width = Math.max(...column.map((box) => box.width));
    let y = sizes.margin + Math.min((tallest - heightOf(column)) / 2, mostDrop);
    for (const box of column) {
      Object.assign(box, { x, y, width });
      y += box.height + sizes.down;
    }
    x += width + sizes.across;
  }
  return { width: x - sizes.across + 2 * sizes.margin, height: tallest + 2 * sizes.margin };
}

/** @param {Box} from @param {Box} to @returns {SVGElement} */
function arrow(from, to) {
  const onward = to.x > from.x, bend = sizes.across / 2;
  const x1 = from.x + from.width, y1 = from.y + from.height / 2;
  const x2 = onward ? to.x : to.x + to.width, y2 = to.y + to.height / 2;
  return svg("path", { class: "edge", "marker-end": "url(#arrow)", d: `M${x1} ${y1}C${x1 + bend} ${y1} ${onward ? x2 - bend : x2 + bend} ${y2} ${x2} ${y2}` });
}

/** @param {Box} box @returns {SVGElement} */
function labelled({ node: { subject, distance, deleted }, lines, x, y, width, height }) {
  /** @param {number} line @returns {Attributes} */
  const at = (line) => ({ x: x + sizes.padding, y: y + sizes.padding + (line + 0.75) * sizes.line });
  const relation = distance < 0 ? "refers to this" : distance > 0 ? "is referred to" : "shown";
  return svg("a", { href: link("references", { subject }), class: distance === 0 && "self", "aria-label": `${subject}, ${relation}` },
    svg("rect", { x, y, width, height, rx: 8 }),
    lines.map((line, i) => svg("text", at(i), line)),
    deleted && svg("text", { ...at(lines.length), class: "small" }, "Soft-deleted"));
}

/** It opens with the subject itself in the middle, however narrow the screen. @param {Graph} graph @returns {HTMLElement} */
export function graphPicture({ nodes, edges }) {
  const boxes = nodes.map(boxOf);
  const frame = h("div", "scroll graph-frame", svg("svg", { class: "graph", ...layOut(boxes) },
    svg("marker", { id: "arrow", viewBox: "0 0 8 8", refX: 8, refY: 4, markerWidth: 7, markerHeight: 7, orient: "auto" }, svg("path", { d: "M0 0L8 4L0 8z" })),
    edges.filter(({ from, to }) => from !== to).map(({ from, to }) => arrow(boxes[from], boxes[to])),
    boxes.map(labelled)));
  const [self] = boxes;
  new ResizeObserver(() => { frame.scrollLeft = self.x + (self.width - frame.clientWidth) / 2; }).observe(frame);
  return frame;
}
