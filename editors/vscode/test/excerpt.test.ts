// The choice of blocks and their layout, which need no editor.

import assert from "node:assert/strict";

import { type Box, place } from "../src/graph/layout";
import { type Edge, excerpt, type Graph } from "../src/graph/model";
import { selectable } from "./scenario";

function graphOf(count: number, ends: [from: number, to: number][]): Graph {
  const start = { line: 0, character: 0 };
  const range = { start, end: start };
  const edge = ([from, to]: [number, number], at: number): Edge => ({
    from,
    to,
    label: String(at),
    dead: false,
    always: false,
    back: to <= from,
  });
  return {
    name: "@f",
    range,
    blocks: Array.from({ length: count }, () => ({ name: "", range, lines: [], dead: false, loop: null })),
    edges: ends.map(edge),
    loops: [],
  };
}

selectable("joins the cases of a switch that lead to one block", () => {
  const graph = graphOf(3, [
    [0, 1],
    [0, 2],
    [0, 1],
  ]);
  graph.edges.slice(1).forEach((edge) => (edge.dead = true));
  const drawn = excerpt(graph, 0).edges.map(({ to, label, dead }) => [to, label, dead]);
  assert.deepEqual(drawn, [
    [1, "0, 2", false],
    [2, "1", true],
  ]);
});

selectable("cuts a wide switch and a dense graph down to what can be drawn", () => {
  const wide = excerpt(
    graphOf(
      5001,
      Array.from({ length: 5000 }, (_, at) => [0, at + 1]),
    ),
    4000,
  );
  assert.deepEqual([wide.blocks.size, wide.blocks.has(4000), [...wide.cut]], [30, true, [[0, 4971]]]);
  const dense = excerpt(
    graphOf(
      40,
      Array.from({ length: 1600 }, (_, at) => [at % 40, Math.floor(at / 40)]),
    ),
    7,
  );
  assert(dense.blocks.has(7) && dense.blocks.size > 5 && dense.edges.length <= 200);
});

selectable("lays a loop's frame around its blocks and no others", () => {
  const graph = graphOf(5, [
    [0, 1],
    [1, 2],
    [2, 2],
    [2, 3],
    [3, 1],
    [3, 4],
    [0, 4],
  ]);
  graph.loops = [
    { header: 1, parent: null },
    { header: 2, parent: 0 },
  ];
  graph.blocks.forEach((block, at) => (block.loop = [null, 0, 1, 0][at] ?? null));
  const size = () => ({ width: 40, height: 20 });
  const { blocks, loops, edges } = place(graph, excerpt(graph, 0), size, size);
  const meets = (a: Box, b: Box) =>
    a.x < b.x + b.width && b.x < a.x + a.width && a.y < b.y + b.height && b.y < a.y + a.height;
  const members = [...loops.values()].map((frame) =>
    [...blocks].filter(([, box]) => meets(frame, box)).map(([at]) => at),
  );
  assert.deepEqual(members, [[1, 2, 3], [2]]);

  const [block, frame] = [blocks.get(2), loops.get(1)];
  const xs = edges.find(({ edge }) => edge.from === edge.to)?.points.map(({ x }) => x) ?? [];
  assert(block && frame);
  assert.deepEqual([xs.at(0), xs.at(-1)], [block.x + block.width, block.x + block.width]);
  assert(Math.max(...xs) > block.x + block.width && Math.max(...xs) < frame.x + frame.width);
});
