// Runs inside the webview: shows the picture, marks the cursor's block, and reports clicks.

import { type Action, blockAt, type Excerpt, excerpt, type Graph, type Update } from "./model";
import { draw, shown } from "./picture";

declare function acquireVsCodeApi(): { postMessage(action: Action): void };

const MOST_TITLE_COLUMNS = 200;
/** A picture shrinks to the view's width, but no further than can be read. */
const LEAST_FITTED_SCALE = 0.7;

const panel = acquireVsCodeApi();
const heading = document.body.appendChild(document.createElement("header"));
const sheet = document.body.appendChild(document.createElement("main"));
let drawn: { graph: Graph; part: Excerpt; centre: number } | undefined;
let zoom = 1;

function show(graph: Graph, line: number): void {
  const block = blockAt(graph, line);
  const isInside = drawn && (drawn.centre === block || (drawn.part.blocks.has(block) && !drawn.part.cut.has(block)));
  const isNew = drawn?.graph !== graph || !isInside;
  if (isNew || !drawn) {
    drawn = { graph, part: excerpt(graph, block), centre: block };
    sheet.replaceChildren(draw(graph, drawn.part));
    resize();
  }
  const [some, all] = [drawn.part.blocks.size, graph.blocks.length];
  const extent = some < all ? `: the ${some} of ${all} blocks around the cursor` : "";
  heading.textContent = shown(graph.name, MOST_TITLE_COLUMNS) + extent;
  sheet.inert = false;
  sheet.querySelector(".selected")?.classList.remove("selected");
  const selected = sheet.querySelector(`[data-block="${block}"]`);
  selected?.classList.add("selected");
  const alignment = isNew && some < all ? "center" : "nearest";
  selected?.scrollIntoView({ block: alignment, inline: alignment });
}

function resize(): void {
  const picture = sheet.querySelector("svg");
  if (picture) {
    const { width } = picture.viewBox.baseVal;
    const fitted = Math.min(1, Math.max(LEAST_FITTED_SCALE, sheet.clientWidth / width));
    picture.style.width = `${Math.floor(width * fitted * zoom)}px`;
  }
}

function choose({ target }: Event): void {
  const block = (target as Element).closest(".block")?.getAttribute("data-block");
  if (block) {
    panel.postMessage({ block: Number(block) });
  }
}

addEventListener("message", ({ data }: MessageEvent<Update>) => {
  if ("note" in data) {
    // The last picture stays, faded, so that typing does not make the view blink.
    heading.textContent = data.note;
    sheet.inert = true;
    return;
  }
  const graph = data.graph ?? drawn?.graph;
  if (graph) {
    show(graph, data.line);
  }
});
addEventListener("resize", resize);
sheet.addEventListener("click", choose);
sheet.addEventListener("keydown", (event) => {
  if (event.key === "Enter") {
    choose(event);
  }
});
sheet.addEventListener("wheel", (event) => {
  if (event.ctrlKey) {
    event.preventDefault();
    zoom = Math.min(4, Math.max(0.1, zoom * Math.exp(-event.deltaY / 500)));
    resize();
  }
});
panel.postMessage("ready");
