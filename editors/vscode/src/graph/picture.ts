// Draws an excerpt as SVG. Text from the file goes only into text nodes.

import type { Point } from "@dagrejs/dagre";

import { type Box, place, type Size } from "./layout";
import type { Edge, Excerpt, Graph } from "./model";

const FONT_SIZE = 12;
const LINE_HEIGHT = 16;
const PADDING = 6;
const MOST_COLUMNS = 56;
const MOST_LABEL_COLUMNS = 24;

interface Line {
  text: string;
  kind: "name" | "code" | "remark";
}

export function draw(graph: Graph, excerpt: Excerpt): SVGSVGElement {
  const measure = measurer();
  const linesOfBlock = (block: number) => blockLines(graph, block, excerpt.cut.get(block));
  const linesOfEdge = (edge: Edge) => labelLines(edge, graph.blocks[edge.from]?.dead ?? false);
  const placed = place(
    graph,
    excerpt,
    (block) => measure(linesOfBlock(block), PADDING),
    (edge) => measure(linesOfEdge(edge), 0),
  );
  const { width, height } = placed;
  const picture = element("svg", { width, height, viewBox: `0 0 ${width} ${height}`, "font-size": FONT_SIZE });
  for (const box of placed.loops.values()) {
    picture.append(element("rect", { ...box, rx: 8, class: "loop" }));
  }
  for (const { edge, points, label } of placed.edges) {
    const marks = (["dead", "always", "back"] as const).filter((mark) => edge[mark]);
    const group = element("g", { class: ["edge", ...marks].join(" ") });
    group.append(element("path", { d: curve(points) }), arrowhead(points), ...framed(linesOfEdge(edge), label, 0));
    picture.append(group);
  }
  for (const [block, box] of placed.blocks) {
    const kind = graph.blocks[block]?.dead ? "block dead" : "block";
    const group = element("g", { class: kind, "data-block": block, tabindex: 0, role: "button" });
    group.append(...framed(linesOfBlock(block), box, PADDING));
    picture.append(group);
  }
  return picture;
}

function blockLines({ blocks, loops }: Graph, index: number, cutEdges?: number): Line[] {
  const { name = "", lines = [], dead = false, loop = null } = blocks[index] ?? {};
  const remark = dead ? " (never runs)" : loop !== null && loops[loop]?.header === index ? " (loop)" : "";
  const all: Line[] = [{ text: shown(name, MOST_COLUMNS) + remark, kind: "name" }];
  all.push(...lines.map((line): Line => ({ text: shown(line, MOST_COLUMNS), kind: "code" })));
  if (cutEdges !== undefined) {
    all.push({ text: `${cutEdges} more ${cutEdges === 1 ? "edge" : "edges"}`, kind: "remark" });
  }
  return all;
}

function labelLines({ label, dead, always }: Edge, leavesDeadBlock: boolean): Line[] {
  const remark = always ? " (always)" : dead && !leavesDeadBlock ? " (never)" : "";
  const text = (shown(label, MOST_LABEL_COLUMNS) + remark).trim();
  return text ? [{ text, kind: "code" }] : [];
}

/** Characters that would hide or reorder their neighbours are replaced. */
export function shown(text: string, columns: number): string {
  const characters = Array.from(text.replace(/\s+/g, " ").replace(/[\p{Cc}\p{Cf}]/gu, "\ufffd"));
  return characters.slice(0, columns).join("") + (characters.length > columns ? "…" : "");
}

function measurer(): (lines: Line[], padding: number) => Size {
  const canvas = document.createElement("canvas").getContext("2d");
  const family = getComputedStyle(document.body).getPropertyValue("--vscode-editor-font-family");
  if (canvas) {
    canvas.font = `bold ${FONT_SIZE}px ${family || "monospace"}`;
  }
  return (lines, padding) => ({
    width: Math.max(0, ...lines.map(({ text }) => canvas?.measureText(text).width ?? 0)) + 2 * padding,
    height: lines.length * LINE_HEIGHT + 2 * padding,
  });
}

function framed(lines: Line[], box: Box, padding: number): SVGElement[] {
  const texts = lines.map(({ text, kind }, row) => {
    const line = element("text", { x: box.x + padding, y: box.y + padding + (row + 0.75) * LINE_HEIGHT, class: kind });
    line.textContent = text;
    return line;
  });
  return [element("rect", { ...box, rx: 3 }), ...texts];
}

/** Through the ends, with each corner between them rounded. */
function curve(points: Point[]): string {
  const at = ({ x, y }: Point) => `${x},${y}`;
  const between = (a: Point, b: Point) => at({ x: (a.x + b.x) / 2, y: (a.y + b.y) / 2 });
  const steps = points.map((point, index) => {
    const [before, after] = [points[index - 1], points[index + 1]];
    if (before && after) {
      return `L${between(before, point)} Q${at(point)} ${between(point, after)}`;
    }
    return (before ? "L" : "M") + at(point);
  });
  return steps.join(" ");
}

function arrowhead(points: Point[]): SVGElement {
  const [from = { x: 0, y: 0 }, tip = from] = points.slice(-2);
  const degrees = (Math.atan2(tip.y - from.y, tip.x - from.x) * 180) / Math.PI;
  return element("polygon", { points: "0,0 -8,-4 -8,4", transform: `translate(${tip.x} ${tip.y}) rotate(${degrees})` });
}

function element<K extends keyof SVGElementTagNameMap>(tag: K, attributes: Record<string, string | number>) {
  const made = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) {
    made.setAttribute(name, String(value));
  }
  return made;
}
