import assert from "node:assert/strict";

import { scenario, USUAL, workbench } from "./scenario";

const button = (name: string) => workbench.page.locator(".editor-actions").getByRole("button", { name });
const language = (name: string) => workbench.page.locator("#status\\.editor\\.mode").getByText(name);

async function openLog(): Promise<void> {
  await workbench.open("passes.log");
  await workbench.editor(".squiggly-warning").first().waitFor();
}

scenario("opens a log with banners as IR, and leaves any other log alone", async () => {
  workbench.write("build.log", "no IR Dump is here\n");
  workbench.write("lower.log", "// -----// IR Dump After CSE (cse) //----- //\n" + workbench.read("tile.mlir"));
  await workbench.open("build.log");
  await workbench.open("lower.log");
  await language("MLIR").waitFor();
  await workbench.editor(".squiggly-info").waitFor();
  await button("Go to Next Dump").waitFor();
  await workbench.open("build.log");
  await language("Log").waitFor();
  await button("Go to Next Dump").waitFor({ state: "hidden" });
});

scenario("goes to the dumps of a log that changed the function", async () => {
  await openLog();
  await workbench.goTo(5, 3);
  await button("Go to Next Dump").click();
  await workbench.cursorAt(17, 1);
  await button("Go to Next Dump").click();
  await workbench.toast("No later dump changes @f.").waitFor();
  await button("Go to Previous Dump").click();
  await workbench.cursorAt(3, 1);
});

scenario("compares two dumps of a log in the diff view", async () => {
  await openLog();
  await workbench.goTo(18, 3);
  await button("Compare This Function").click();
  await workbench.page.locator(".tab.active", { hasText: "@f: after EarlyCSEPass ↔ after DCEPass" }).waitFor();
  await workbench.editor(".monaco-diff-editor .view-line", "add i8").first().waitFor();
  await workbench.editor(".monaco-diff-editor .line-delete").first().waitFor();
  // The lines that were only renumbered are no change.
  assert.equal(await workbench.editor(".line-insert").count(), 0);
  assert.equal(await workbench.editor(":is(.squiggly-error, .squiggly-warning)").count(), 0);
});

scenario("fixes a file on saving, but not a log", async () => {
  const onSave = { "editor.codeActionsOnSave": { "source.fixAll.foldlens": "explicit" } };
  workbench.configure({ ...USUAL, ...onSave, "foldlens.severity": { "compare-always-true": "error" } });
  for (const [original, copy, isFixed] of [
    ["bucket.ll", "saved.ll", true],
    ["passes.log", "saved.log", false],
  ] as const) {
    workbench.write(copy, workbench.read(original));
    await workbench.open(copy);
    await workbench.editor(".squiggly-error").first().waitFor();
    await workbench.press("Control+End");
    await workbench.page.keyboard.insertText("; edited");
    await workbench.press("Control+s");
    await workbench.waitFor("the saved file", () => workbench.read(copy).includes("; edited"));
    assert.equal(workbench.read(copy).includes("ret i1 true"), isFixed, copy);
  }
});

scenario("finds the pass of a log that goes wrong", async () => {
  const wrong = "; *** IR Dump After WrongPass on f ***\ndefine i1 @f(i8 %x) {\n  ret i1 false\n}\n";
  workbench.write("wrong.log", workbench.read("passes.log") + wrong);
  await workbench.open("wrong.log");
  await workbench.editor(".squiggly-warning").first().waitFor();
  await workbench.run("foldlens: Find the First Pass That Goes Wrong");
  await workbench.toast("WrongPass").waitFor();
  await workbench.page.getByText(/^Ln 24, /).waitFor();
});
