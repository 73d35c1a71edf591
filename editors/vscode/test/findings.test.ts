import assert from "node:assert/strict";
import { readFileSync } from "node:fs";

import { scenario, USUAL, workbench } from "./scenario";

interface Sample {
  file: string;
  line: number;
  column: number;
  code: string;
  diagnostic: string;
  /** How the hover begins. */
  answer: string;
  fixed: string;
}

const samples = JSON.parse(readFileSync("../samples/cases.json", "utf8")) as [Sample, Sample, ...Sample[]];
const [compare, map] = samples;
const marks = () => workbench.editor(":is(.squiggly-warning, .squiggly-info)").first();
const problem = (hasText: string) => workbench.page.locator(".markers-panel .monaco-list-row", { hasText });

for (const sample of samples) {
  scenario(`shows the diagnostic and the hover in ${sample.file}, and applies the fix`, async () => {
    await workbench.open(sample.file);
    await marks().waitFor();
    const hover = await workbench.hoverAt(sample.line, sample.column, sample.diagnostic);
    await hover.locator(".markdown-hover", { hasText: sample.answer }).waitFor();
    await workbench.press("Escape");

    await workbench.repeatUntil(workbench.page.locator(".action-widget .focused"), () =>
      workbench.press("Control+Period"),
    );
    await workbench.press("Enter");
    await workbench.editor(".view-lines", sample.fixed).waitFor();
    await marks().waitFor({ state: "hidden" });
  });
}

scenario("gives a reason once in a hover, and no backticks", async () => {
  await workbench.open("clear.ll");
  await marks().waitFor();
  const hover = await workbench.hoverAt(9, 14, "%inside = true");
  await hover.getByText("is always true").waitFor();
  const text = await hover.innerText();
  assert.equal(text.split("[0, 96]").length - 1, 1, text);
  assert.doesNotMatch(text, /`|because/);
});

scenario("lists simplifications under Problems, and reaches them with F8", async () => {
  await workbench.open(map.file);
  await marks().waitFor();
  await workbench.press("F8");
  await workbench.editor(".marker-widget", map.diagnostic).waitFor();
  await workbench.run("Problems: Focus on Problems View");
  await problem(map.diagnostic).waitFor();

  // A choice for another code leaves the default in place, and one for this code replaces it.
  workbench.configure({ ...USUAL, "foldlens.severity": { [map.code]: "hint" } });
  await problem(map.diagnostic).waitFor({ state: "hidden" });
  workbench.configure({ ...USUAL, "foldlens.severity": { "dead-block": "off" } });
  await problem(map.diagnostic).waitFor();
});

scenario("follows the settings without a restart", async () => {
  const hint = workbench.editor(".view-line", "icmp").getByText("true");
  await workbench.open(compare.file);
  await hint.waitFor();
  workbench.configure({ ...USUAL, "foldlens.hints.compares": false, "foldlens.severity": { [compare.code]: "error" } });
  await workbench.editor(".squiggly-error").waitFor();
  await hint.waitFor({ state: "hidden" });
  assert.equal(await workbench.toast().count(), 0);
});

scenario("takes the width of index from the settings", async () => {
  workbench.configure({ ...USUAL, "foldlens.indexBits": 64 });
  await workbench.open("wide.mlir");
  await marks().waitFor();
  workbench.configure(USUAL);
  await marks().waitFor({ state: "hidden" });
});

scenario("offers the codes in the setting of severities", async () => {
  await workbench.run("Preferences: Open Settings (UI)");
  const settings = workbench.page.locator(".settings-editor");
  await settings.locator(".suggest-input-container").click();
  await workbench.page.keyboard.insertText("@id:foldlens.severity");
  await settings.getByText("1 Setting Found").waitFor();
  await settings.getByRole("button", { name: "Add Item" }).click();
  await settings.locator("option", { hasText: "compare-always-true" }).first().waitFor({ state: "attached" });
});

scenario("says how many fixes it applied, and why none", async () => {
  await workbench.open(compare.file);
  await marks().waitFor();
  await workbench.run("foldlens: Apply All Proved Fixes");
  await workbench.toast("Applied the proved fix of 1 finding.").waitFor();
  await workbench.editor(".view-lines", compare.fixed).waitFor();
  await workbench.run("foldlens: Apply All Proved Fixes");
  await workbench.toast("Nothing was fixed: foldlens has no finding in this file.").waitFor();
});

for (const [sample, file] of [
  [compare, "beside.ll"],
  [map, "beside.mlir"],
] as const) {
  scenario(`lives beside another extension for ${file}`, async () => {
    workbench.write(file, workbench.read(sample.file));
    await workbench.open(file);
    await marks().waitFor();
    await workbench.editor(".squiggly-error").waitFor();
    const hover = await workbench.hoverAt(sample.line, sample.column, "the neighbour's hover");
    await hover.locator(".markdown-hover", { hasText: sample.answer }).waitFor();
    assert.equal(await workbench.toast().count(), 0);
  });
}

scenario("opens a finding as a pair of functions", async () => {
  await workbench.open(compare.file);
  await marks().waitFor();
  await workbench.goTo(compare.line, compare.column);
  const action = workbench.page.locator(".action-widget .focused", { hasText: "Extract as" });
  await workbench.repeatUntil(action, () => workbench.run("Refactor..."));
  await workbench.press("Enter");
  await workbench.editor(".view-lines", "@tgt").waitFor();
});

scenario("goes from a location to its line in the source", async () => {
  workbench.write("model.py", "import math\n\nside = math.sqrt(2)\n");
  workbench.write("located.mlir", 'func.func @f() {\n  return loc("model.py":3:8)\n}\n');
  await workbench.open("located.mlir");
  await workbench.goTo(2, 11);
  await workbench.repeatUntil(workbench.editor(".view-lines", "math.sqrt"), () => workbench.press("F12"));
  await workbench.cursorAt(3, 8);
});

scenario("completes a value's name, with its sigil once", async () => {
  await workbench.open(compare.file);
  await marks().waitFor();
  await workbench.goTo(compare.line, compare.column);
  await workbench.press("Control+Enter");
  await workbench.page.keyboard.insertText("%next = add i32 1, %bu");
  const offer = workbench.page.locator(".suggest-widget .focused", { hasText: "%bucket" });
  await workbench.repeatUntil(offer, () => workbench.press("Control+Space"));
  await workbench.press("Tab");
  await workbench.editor(".view-line", "add i32 1, %bucket").waitFor();
});

scenario("reads Triton's files as MLIR", async () => {
  for (const file of ["kernel.ttir", "kernel.ttgir"]) {
    workbench.write(file, workbench.read(map.file));
    await workbench.open(file);
    await marks().waitFor();
  }
});
