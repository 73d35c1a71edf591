// It comes last, since the folder stays trusted.

import assert from "node:assert/strict";
import { symlinkSync } from "node:fs";
import { join } from "node:path";

import { FOLDLENS, scenario, workbench } from "./scenario";

scenario("lets a workspace choose the program only once it is trusted", async () => {
  const chosen = join(workbench.folder, "chosen");
  symlinkSync(FOLDLENS, chosen);
  workbench.write(
    ".vscode/settings.json",
    JSON.stringify({
      "foldlens.path": "${workspaceFolder}/chosen",
      "foldlens.severity": { "compare-always-true": "error" },
    }),
  );
  await workbench.open("bucket.ll");
  // The other setting of that file is in force.
  await workbench.editor(".squiggly-error").waitFor();
  await workbench.serverAt(FOLDLENS);

  workbench.configure({ "foldlens.path": "./chosen" });
  await workbench.toast("is in the workspace, which is not trusted").waitFor();
  assert.deepEqual(workbench.servers(), []);

  workbench.configure({ "foldlens.path": "${workspaceFolder}/missing" });
  await workbench.run("Workspaces: Manage Workspace Trust");
  await workbench.page
    .getByRole("button", { name: /^Trust\b/ })
    .first()
    .click();
  await workbench.serverAt(chosen);
});
