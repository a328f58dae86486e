// A picture of what a version refers to, and what refers to it.

import { link } from "./address.js";
import { extPath, get } from "./api.js";
import { h, svg } from "./dom.js";
import { card, empty, notice, table } from "./parts.js";

const box = { width: 210, height: 52, across: 270, down: 68, margin: 28, characters: 25 };

/** A short column is centred beside a tall one, but sinks by no more than half this many rows, so that it stays in sight. */
const mostDrop = 6;

/**
 * One column to a distance: referrers on the left, targets on the right.
 * @param {GraphNode[]} nodes @returns {{width: number, height: number, places: {x: number, y: number}[]}}
 */
function layOut(nodes) {
  const distances = [...new Set(nodes.map((node) => node.distance))].sort((a, b) => a - b);
  const columns = distances.map((distance) => nodes.filter((node) => node.distance === distance));
  const tallest = Math.max(...columns.map((column) => column.length));
  return {
    width: (columns.length - 1) * box.across + box.width + 2 * box.margin,
    height: (tallest - 1) * box.down + box.height + 2 * box.margin,
    places: nodes.map((node) => {
      const index = distances.indexOf(node.distance), column = columns[index];
      return { x: box.margin + index * box.across, y: box.margin + (column.indexOf(node) + Math.min(tallest - column.length, mostDrop) / 2) * box.down };
    }),
  };
}

/** @param {{x: number, y: number}} from @param {{x: number, y: number}} to @returns {SVGElement} */
function arrow(from, to) {
  const x1 = from.x + box.width, y1 = from.y + box.height / 2, y2 = to.y + box.height / 2;
  const onward = to.x > from.x, x2 = onward ? to.x : to.x + box.width, bend = (box.across - box.width) / 2;
  return svg("path", { class: "edge", "marker-end": "url(#arrow)", d: `M${x1} ${y1}C${x1 + bend} ${y1} ${onward ? x2 - bend : x2 + bend} ${y2} ${x2} ${y2}` });
}

/** @param {GraphNode} node @param {{x: number, y: number}} place @returns {SVGElement} */
function labelled({ subject, version, distance, deleted }, { x, y }) {
  const letters = [...subject];
  const relation = distance < 0 ? "refers to this" : distance > 0 ? "is referred to" : "shown";
  return svg("a", { href: link("references", { subject, version }), class: distance === 0 && "self" },
    svg("title", {}, `${subject}, version ${version}, ${relation}`),
    svg("rect", { x, y, width: box.width, height: box.height, rx: 8 }),
    svg("text", { x: x + 12, y: y + 22 }, letters.length > box.characters ? `…${letters.slice(1 - box.characters).join("")}` : subject),
    svg("text", { x: x + 12, y: y + 40, class: "small" }, `Version ${version}`, deleted && ", soft-deleted"));
}

/** @param {VersionPage} page @returns {Promise<Child>} */
export async function graphTab({ subject, schema }) {
  /** @type {Graph} */
  const { nodes, edges, truncated } = await get(extPath(subject, "graph"), { version: schema.version });
  if (!edges.length) return empty("No references", `Version ${schema.version} uses no other schema that you may read, and none uses it.`);
  const { width, height, places } = layOut(nodes);
  return [
    card("References", "An arrow points at what a schema uses", h("div", "scroll", svg("svg", { class: "graph", width, height },
      svg("marker", { id: "arrow", viewBox: "0 0 8 8", refX: 8, refY: 4, markerWidth: 7, markerHeight: 7, orient: "auto" }, svg("path", { d: "M0 0L8 4L0 8z" })),
      edges.map(({ from, to }) => arrow(places[from], places[to])),
      nodes.map((node, i) => labelled(node, places[i]))))),
    truncated && notice("warn", "Only the nearest versions are shown.", "Follow one to see further."),
    schema.references?.length ? card("Names that it imports", null, table("", ["Name", "Subject", "Version"],
      schema.references.map((reference) => [h("code", "name", reference.name), reference.subject, reference.version]))) : null,
  ];
}
