import assert from "node:assert/strict";
import { rmSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";

import { FOLDLENS, scenario, USUAL, workbench } from "./scenario";

const warning = () => workbench.editor(".squiggly-warning");

/** Opens a file, and gives the id of the server once it has answered. */
async function serving(): Promise<number> {
  await workbench.open("bucket.ll");
  await workbench.serverAt(FOLDLENS);
  await warning().waitFor();
  return workbench.serverAt(FOLDLENS);
}

function script(name: string, text: string, mode = 0o755): string {
  const path = join(workbench.home, name);
  writeFileSync(path, `#!/bin/sh\n${text}\n`, { mode });
  return path;
}

const VERSION = '[ "$1" = --version ] && echo foldlens 0.1.0 && exit';
const WRONG: [kind: string, path: () => string, words: string][] = [
  ["missing", () => "no-such-foldlens", "was not found on the PATH or in Cargo's bin"],
  ["not executable", () => script("text", "", 0o644), "is not executable"],
  ["another program", () => "/bin/ls", "is not foldlens"],
  ["silent", () => script("silent", "exec sleep 600"), "did not answer within 5 seconds"],
  ["silent as a server", () => script("mute", `${VERSION}\nexec sleep 600`), "did not answer within 5 seconds"],
  ["failing as a server", () => script("failing", `${VERSION}\necho no; exit 3`), "did not start as a language server"],
];

for (const [kind, path, words] of WRONG) {
  scenario(`says once that the program is ${kind}, and recovers`, async () => {
    await serving();
    workbench.configure({ "foldlens.path": path() });
    await workbench.toast(words).filter({ hasText: "foldlens.path" }).waitFor();
    await warning().waitFor({ state: "hidden" });
    workbench.configure(USUAL);
    await warning().waitFor();
    assert.equal(await workbench.toast().count(), 1);
  });
}

scenario("leads from the message about the program to its setting", async () => {
  await serving();
  workbench.configure({ "foldlens.path": "no-such-foldlens" });
  await workbench.toast().getByRole("button", { name: "Open Settings" }).click();
  const settings = workbench.page.locator(".settings-editor");
  await settings.getByText("1 Setting Found").waitFor();
  assert.equal(await settings.locator('[data-key="foldlens.path"] input').inputValue(), "no-such-foldlens");
});

scenario("finds the program on the PATH, in Cargo's bin and under the home, without a message", async () => {
  await serving();
  for (const [setting, place] of [
    [undefined, "bin/foldlens"],
    ["~/own foldlens", "own foldlens"],
    [undefined, ".cargo/bin/foldlens"],
  ] as const) {
    const path = join(workbench.home, place);
    symlinkSync(FOLDLENS, path);
    workbench.configure({ "foldlens.path": setting });
    await workbench.serverAt(path);
    await warning().waitFor();
    rmSync(path);
  }
  assert.equal(await workbench.toast().count(), 0);
});

scenario("starts the program anew on command, and after it has crashed", async () => {
  const first = await serving();
  await workbench.run("foldlens: Restart Server");
  const second = await workbench.serverAt(FOLDLENS, first);
  await warning().waitFor();
  process.kill(second, "SIGKILL");
  await workbench.serverAt(FOLDLENS, second);
  await warning().waitFor();
  assert.equal(await workbench.toast().count(), 0);
});
