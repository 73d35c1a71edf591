// Places the blocks, edges and loops of an excerpt, with dagre.

import { type EdgeLabel, Graph as Layout, type GraphLabel, layout, type NodeLabel, type Point } from "@dagrejs/dagre";

import type { Edge, Excerpt, Graph } from "./model";

const SELF_LOOP_REACH = 28;

export interface Size {
  width: number;
  height: number;
}

/** By its top left corner. */
export type Box = Size & Point;

export interface Placed extends Size {
  blocks: Map<number, Box>;
  /** Each after those around it. */
  loops: Map<number, Box>;
  edges: { edge: Edge; points: Point[]; label: Box }[];
}

export function place(
  graph: Graph,
  { blocks, edges }: Excerpt,
  sizeOfBlock: (block: number) => Size,
  sizeOfLabel: (edge: Edge) => Size,
): Placed {
  const plan = new Layout<GraphLabel, NodeLabel, EdgeLabel>({ compound: true, multigraph: true });
  plan.setGraph({ ranksep: 24, nodesep: 24, edgesep: 16, marginx: 12, marginy: 12 });
  const loops = new Set<number>();
  for (const block of blocks) {
    let member = `b${block}`;
    plan.setNode(member, { ...sizeOfBlock(block) });
    for (let loop = graph.blocks[block]?.loop ?? null; loop !== null; loop = graph.loops[loop]?.parent ?? null) {
      loops.add(loop);
      plan.setNode(`l${loop}`, { width: 0, height: 0 });
      plan.setParent(member, `l${loop}`);
      member = `l${loop}`;
    }
  }
  // A back edge is laid out the other way round, so that it cannot pull its header down.
  const keyed = edges.map((edge, index) => {
    const [v, w] = edge.back ? [edge.to, edge.from] : [edge.from, edge.to];
    return { edge, key: { v: `b${v}`, w: `b${w}`, name: String(index) } };
  });
  for (const { edge, key } of keyed) {
    plan.setEdge(key, { ...sizeOfLabel(edge), labelpos: "c", weight: edge.back ? 1 : 2 });
  }
  layout(plan);

  const boxes = (prefix: string, all: number[]) =>
    new Map(all.map((it) => [it, corner(plan.node(prefix + String(it)))]));
  const { width = 0, height = 0 } = plan.graph();
  return {
    width,
    height,
    blocks: boxes("b", [...blocks]),
    loops: boxes(
      "l",
      [...loops].sort((a, b) => a - b),
    ),
    edges: keyed.map(({ edge, key }) => {
      const { points = [], ...label } = plan.edge(key);
      if (edge.from === edge.to) {
        return { edge, ...selfLoop(corner(plan.node(key.v)), corner(label)) };
      }
      return { edge, points: edge.back ? points.reverse() : points, label: corner(label) };
    }),
  };
}

/** dagre leaves room for the label to the right of the block, but its points form no loop. */
function selfLoop(block: Box, label: Box): { points: Point[]; label: Box } {
  const [side, middle] = [block.x + block.width, block.y + block.height / 2];
  const [far, reach] = [label.x + label.width / 2, Math.min(block.height / 2 - 2, SELF_LOOP_REACH)];
  const points = [
    { x: side, y: middle + reach },
    { x: far, y: middle + reach },
    { x: far, y: middle - reach },
    { x: side, y: middle - reach },
  ];
  return { points, label: { ...label, y: middle - label.height / 2 } };
}

function corner({ x = 0, y = 0, width = 0, height = 0 }: Partial<Box>): Box {
  return { x: x - width / 2, y: y - height / 2, width, height };
}
