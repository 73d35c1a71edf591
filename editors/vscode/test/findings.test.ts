// Drives the packaged extension as a user would. Needs `code-server`, `chromium` and `foldlens` on
// the PATH, and `npm run package` done. SCREENSHOTS may name a folder for each test's last view.

import { readFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { after, afterEach, before, describe, it } from "node:test";

import type { Locator } from "playwright-core";

import { findProgram } from "../src/program";
import { Workbench } from "./workbench";

interface Sample {
  file: string;
  line: number;
  /** The column at which the diagnostic starts. */
  start: number;
  column: number;
  code: string;
  diagnostic: string;
  hover: string;
  fixed: string;
}

const folder = resolve("..", "samples");
const samples = JSON.parse(readFileSync(join(folder, "cases.json"), "utf8")) as [Sample, ...Sample[]];
const [compare] = samples;
// The extension gets the PATH of a login shell, not this one.
const usual = { "foldlens.path": await findProgram("foldlens") };
const MARKS = ":is(.squiggly-warning, .squiggly-hint)";

void describe("the extension in VS Code", () => {
  const workbench = new Workbench();
  const press = (key: string) => workbench.page.keyboard.press(key);
  const compareHint = () => workbench.editor(".view-line", "icmp").getByText("true");
  const hoverAt = async (line: number, column: number, expected: Locator) => {
    await workbench.goTo(line, column);
    await workbench.repeatUntil(expected, () => workbench.run("Show or Focus Hover"));
    await press("Escape");
  };

  before(() => workbench.start(folder, { "foldlens.path": "no-such-foldlens" }));
  after(() => workbench.stop());
  afterEach(async ({ name }) => {
    if (process.env.SCREENSHOTS !== undefined) {
      await workbench.page.screenshot({ path: join(process.env.SCREENSHOTS, `${name}.png`) });
    }
  });

  void it("says when the program is missing, and starts once it is named", async () => {
    await workbench.open(compare.file);
    const message = 'Cannot find the foldlens program "no-such-foldlens"';
    await workbench.page.locator(".notification-toast", { hasText: message }).waitFor();
    workbench.configure(usual);
    await workbench.editor(".squiggly-warning").waitFor();
    await workbench.run("Notifications: Clear All Notifications");
  });

  void it("follows the settings without a restart", async () => {
    await compareHint().waitFor();
    workbench.configure({
      ...usual,
      "foldlens.hints.compares": false,
      "foldlens.severity": { [compare.code]: "error" },
    });
    await workbench.editor(".squiggly-error").waitFor();
    await compareHint().waitFor({ state: "hidden" });
    workbench.configure(usual);
    await workbench.editor(".squiggly-warning").waitFor();
  });

  for (const sample of samples) {
    void it(`shows the diagnostic and the hover in ${sample.file}, and applies the fix`, async () => {
      await workbench.open(sample.file);
      await workbench.editor(MARKS).first().waitFor();
      // VS Code marks only the first characters of a hint.
      await hoverAt(sample.line, sample.start, workbench.editor(".monaco-hover .marker", sample.diagnostic));
      await hoverAt(sample.line, sample.column, workbench.editor(".markdown-hover", sample.hover));

      await workbench.repeatUntil(workbench.page.locator(".action-widget .focused"), () => press("Control+Period"));
      await press("Enter");
      await workbench.editor(".view-lines", sample.fixed).waitFor();
      await workbench.editor(MARKS).first().waitFor({ state: "hidden" });
      await workbench.run("File: Revert File");
      await workbench.editor(MARKS).first().waitFor();
    });
  }

  void it("restarts the server, and applies all fixes", async () => {
    await workbench.open(compare.file);
    const [old] = workbench.servers();
    await workbench.run("foldlens: Restart Server");
    await workbench.waitFor("a new server in place of the old", () => {
      const servers = workbench.servers();
      return servers.length === 1 && servers[0] !== old;
    });
    await workbench.editor(".squiggly-warning").waitFor();
    await workbench.repeatUntil(workbench.editor(".view-lines", compare.fixed), () =>
      workbench.run("foldlens: Apply All Proved Fixes"),
    );
  });
});
