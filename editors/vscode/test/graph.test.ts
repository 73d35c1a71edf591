import assert from "node:assert/strict";

import { scenario, USUAL, workbench } from "./scenario";

const view = (selector: string, hasText?: string | RegExp) =>
  workbench.page.frameLocator("iframe.webview").frameLocator("#active-frame").locator(selector, { hasText });

async function showGraph(file: string, line: number): Promise<void> {
  await workbench.open(file);
  await workbench.goTo(line, 1);
  await workbench.run("foldlens: Show Control-Flow Graph");
  await view(".block.selected").waitFor();
}

scenario("draws the graph with its marks, and ties it to the cursor", async () => {
  await showGraph("clear.ll", 2);
  assert.deepEqual(await view(".block .name").allTextContents(), [
    "%entry",
    "%row (loop)",
    "%loop (loop)",
    "%body",
    "%latch",
    "%trap (never runs)",
    "%done",
  ]);
  const counts = [".loop", ".edge.back", ".edge.always", ".edge.dead", ".block.dead"].map((it) => view(it).count());
  assert.deepEqual(await Promise.all(counts), [2, 2, 1, 1, 1]);

  await view(".block", /^%latch/).click();
  await workbench.cursorAt(18, 3);
  await view(".block.selected", /^%latch/).waitFor();
  await workbench.goTo(7, 1);
  await view(".block.selected", /^%loop/).waitFor();

  const width = () => view("svg").evaluate((it) => it.clientWidth);
  const fitted = await width();
  await view("main").dispatchEvent("wheel", { ctrlKey: true, deltaY: -200 });
  assert((await width()) > fitted);
});

scenario("redraws the graph after an edit, and in another theme", async () => {
  await showGraph("clear.ll", 9);
  await workbench.press("End");
  await workbench.page.keyboard.insertText(", oops");
  await view("header", "@clear is not drawn").waitFor();
  for (let count = 0; count < "8, oops".length; count++) {
    await workbench.press("Backspace");
  }
  await view(".block.selected", /%i, 12br/).waitFor();
  // The loop now always leaves through the trap.
  assert.deepEqual(await view(".block.dead .name").allTextContents(), ["%latch (never runs)", "%done (never runs)"]);

  const brightness = async () => {
    const fill = await view(".block rect")
      .first()
      .evaluate((it) => getComputedStyle(it).fill);
    return Number(/\d+/.exec(fill)?.[0]);
  };
  assert((await brightness()) > 200);
  workbench.configure({ ...USUAL, "workbench.colorTheme": "Dark Modern" });
  await workbench.waitFor("dark blocks", async () => (await brightness()) < 60);
});

scenario("keeps names as text in the graph, under a strict policy", async () => {
  await showGraph("clear.ll", 29);
  assert.equal(await view("header").textContent(), '@"<b>bold</b>"');
  assert.equal(await view(".name").textContent(), '%"<img src=x>&amp;"');
  assert.equal(await view("body :is(b, img)").count(), 0);
  const hasRun = await view("body").evaluate((body) => {
    body.appendChild(document.createElement("script")).textContent = "document.body.id = 'ran'";
    return body.id === "ran";
  });
  assert(!hasRun);
});

scenario("draws only the part of a large graph around the cursor", async () => {
  const blocks = Array.from(
    { length: 400 },
    (_, at) => `^b${at}:\n  cf.cond_br %c, ^b${at + 1}, ^b${Math.min(400, at + 3)}\n`,
  );
  workbench.write("large.mlir", `func.func @large(%c: i1) {\n  cf.br ^b0\n${blocks.join("")}^b400:\n  return\n}\n`);
  await showGraph("large.mlir", 403);
  await view("header", "the 30 of 402 blocks around the cursor").waitFor();
  await view(".block.selected", /^\^b200/).waitFor();
  await workbench.goTo(2, 1);
  await view(".block.selected", /^entry/).waitFor();
  assert.equal(await view(".block", /^\^b200/).count(), 0);
  assert.equal(await view(".block", /^\^b32/).count(), 0);
  await view(".block", /^\^b27.*more edge/).click();
  await view(".block", /^\^b32/).waitFor();
});
