// The answer to `foldlens/graph`, and the part of it that is drawn.

import type { Range } from "vscode-languageclient";

export interface Graph {
  name: string;
  range: Range;
  blocks: Block[];
  edges: Edge[];
  loops: { header: number; parent: number | null }[];
}

export interface Block {
  name: string;
  range: Range;
  lines: string[];
  dead: boolean;
  loop: number | null;
}

export interface Edge {
  from: number;
  to: number;
  label: string;
  dead: boolean;
  always: boolean;
  back: boolean;
}

/** What the panel tells its view: a new graph, where the cursor is, or why the picture is stale. */
export type Update = { graph?: Graph; line: number } | { note: string };
/** What the view tells its panel: that it has loaded, or which block was clicked. */
export type Action = "ready" | { block: number };

export interface Excerpt {
  blocks: Set<number>;
  edges: Edge[];
  /** For each drawn block that has any, the number of its edges to and from blocks that are not drawn. */
  cut: Map<number, number>;
}

/** Past these the layout takes seconds, and the picture cannot be read. */
const MOST_BLOCKS = 100;
const MOST_EDGES = 200;
const NEAR_BLOCKS = 30;

/** A block's range leaves out its label, which belongs to the code below it. */
export function blockAt({ blocks }: Graph, line: number): number {
  const index = blocks.findIndex((block) => block.range.end.line >= line);
  return index < 0 ? blocks.length - 1 : index;
}

/** The whole function if it can be drawn, else the blocks that the fewest edges part from `centre`. */
export function excerpt(graph: Graph, centre: number): Excerpt {
  const edges = merged(graph.edges);
  const isSmall = graph.blocks.length <= MOST_BLOCKS && edges.length <= MOST_EDGES;
  const blocks = isSmall ? new Set(graph.blocks.keys()) : nearest(graph, edges, centre);
  const cut = new Map<number, number>();
  for (const { from, to } of edges.filter((edge) => blocks.has(edge.from) !== blocks.has(edge.to))) {
    const inside = blocks.has(from) ? from : to;
    cut.set(inside, (cut.get(inside) ?? 0) + 1);
  }
  return { blocks, edges: edges.filter(({ from, to }) => blocks.has(from) && blocks.has(to)), cut };
}

/** One edge for all the cases of a switch that lead to one block. */
function merged(edges: Edge[]): Edge[] {
  const byEnds = new Map<string, Edge>();
  for (const edge of edges) {
    const key = `${edge.from} ${edge.to}`;
    const first = byEnds.get(key);
    const label = [first?.label, edge.label].filter(Boolean).join(", ");
    byEnds.set(key, {
      ...edge,
      label,
      dead: edge.dead && (first?.dead ?? true),
      always: edge.always || !!first?.always,
    });
  }
  return [...byEnds.values()];
}

function nearest(graph: Graph, edges: Edge[], centre: number): Set<number> {
  const neighbours = graph.blocks.map((): number[] => []);
  for (const { from, to } of edges) {
    neighbours[from]?.push(to);
    neighbours[to]?.push(from);
  }
  const near = new Set([centre]);
  let edgeCount = 0;
  // A set's iterator also visits what is added meanwhile, so this is a search by breadth.
  for (const block of near) {
    for (const next of neighbours[block]?.filter((it) => !near.has(it)) ?? []) {
      edgeCount += neighbours[next]?.filter((it) => near.has(it) || it === next).length ?? 0;
      if (near.size === NEAR_BLOCKS || edgeCount > MOST_EDGES) {
        return near;
      }
      near.add(next);
    }
  }
  return near;
}
