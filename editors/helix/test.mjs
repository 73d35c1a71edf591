// Opens each sample in Helix under tmux, sees its diagnostic, hovers and applies the fix, with
// `hx` and `foldlens` on the PATH:
//   node editors/helix/test.mjs

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { cpSync, mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { test } from "node:test";
import { setTimeout } from "node:timers/promises";

const DEADLINE_MS = 120_000;
const samples = join(import.meta.dirname, "..", "samples");

/** Helix in a tmux server of its own, with only this folder's configuration. */
function startHelix(folder, place) {
  cpSync(join(import.meta.dirname, "languages.toml"), join(folder, "helix", "languages.toml"));
  const env = { ...process.env, XDG_CONFIG_HOME: folder, XDG_CACHE_HOME: folder };
  const tmux = (...words) =>
    execFileSync("tmux", ["-u", "-f", "/dev/null", "-S", join(folder, "tmux"), ...words], {
      cwd: folder,
      encoding: "utf8",
      env,
    });
  tmux("new-session", "-d", "-x", "160", "-y", "40", "hx", place);
  const screen = () => tmux("capture-pane", "-p");
  return {
    screen,
    press: (...keys) => tmux("send-keys", ...keys),
    stop: () => tmux("kill-server"),
    async waitFor(what, holds) {
      const deadline = Date.now() + DEADLINE_MS;
      while (!holds(screen())) {
        assert(Date.now() < deadline, `timed out waiting for ${what}:\n${screen()}`);
        await setTimeout(50);
      }
    },
  };
}

const count = (text, part) => text.split(part).length - 1;

for (const sample of JSON.parse(readFileSync(join(samples, "cases.json"), "utf8"))) {
  test(sample.file, async (t) => {
    const folder = mkdtempSync(join(tmpdir(), "foldlens-helix-"));
    const file = join(folder, sample.file);
    cpSync(join(samples, sample.file), file);
    const helix = startHelix(folder, `${file}:${sample.line}:${sample.column}`);
    t.after(() => {
      helix.stop();
      rmSync(folder, { recursive: true, force: true, maxRetries: 10 });
    });

    await helix.waitFor("the diagnostic", (screen) => screen.includes(sample.diagnostic));

    // The diagnostic may hold the same words as the hover.
    const before = count(helix.screen(), sample.hover);
    helix.press("Space", "k");
    await helix.waitFor("the hover", (screen) => count(screen, sample.hover) > before);

    // The quick fix is the first entry, above this one.
    helix.press("Space", "a");
    await helix.waitFor("the actions", (screen) => screen.includes("Apply all proved fixes"));
    helix.press("Enter");
    await helix.waitFor("the fix", (screen) => screen.includes(sample.fixed));
    helix.press(":write", "Enter");
    await helix.waitFor("the saved file", () => readFileSync(file, "utf8").includes(sample.fixed));
  });
}
