// Opens each sample in Helix under tmux, sees its diagnostic, hovers and applies the fix, with
// `hx` and `foldlens` on the PATH:
//   node editors/helix/test.mjs

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { cpSync, mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { test } from "node:test";
import { setTimeout } from "node:timers/promises";

const DEADLINE_MS = 120_000;
const samples = join(import.meta.dirname, "..", "samples");

/** Helix in a tmux server of its own, with only this folder's configuration and one setting. */
function startHelix(folder, place) {
  const languages = readFileSync(join(import.meta.dirname, "languages.toml"), "utf8");
  mkdirSync(join(folder, "helix"));
  writeFileSync(join(folder, "helix", "languages.toml"), languages.replace(".config]\n", "$&indexBits = 64\n"));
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

/** Opens a copy of a sample under `name`, until the test ends. */
function openCopy(t, sample, place, name = sample) {
  const folder = mkdtempSync(join(tmpdir(), "foldlens-helix-"));
  const file = join(folder, name);
  cpSync(join(samples, sample), file);
  const helix = startHelix(folder, `${file}:${place}`);
  t.after(() => {
    helix.stop();
    rmSync(folder, { recursive: true, force: true, maxRetries: 10 });
  });
  return { helix, file };
}

const count = (text, part) => text.split(part).length - 1;

for (const sample of JSON.parse(readFileSync(join(samples, "cases.json"), "utf8"))) {
  test(sample.file, async (t) => {
    const { helix, file } = openCopy(t, sample.file, `${sample.line}:${sample.column}`);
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

for (const name of ["kernel.ttir", "kernel.ttgir"]) {
  test(name, async (t) => {
    const { helix } = openCopy(t, "tile.mlir", "2:56", name);
    await helix.waitFor("the diagnostic", (screen) => screen.includes("i floordiv 32"));
  });
}

test("settings", async (t) => {
  const { helix } = openCopy(t, "wide.mlir", "5:12");
  await helix.waitFor("the compare that is decided at 64 bits", (screen) => screen.includes("compare-always-true"));
});

test("passes.log", async (t) => {
  const { helix } = openCopy(t, "passes.log", "4:3");
  await helix.waitFor("the text", (screen) => screen.includes("SROAPass"));
  helix.press(":set-language llvm", "Enter");
  await helix.waitFor("the diagnostics", (screen) => screen.includes("●"));
  // The menu opens below the cursor's line, with its first entry selected.
  const choose = async (title, line) => {
    helix.press("Space", "a");
    await helix.waitFor("the actions", (screen) => screen.includes(title));
    const rows = helix.screen().split("\n");
    const menu = rows.slice(rows.findIndex((row) => row.includes(` ${line}  `)) + 1);
    helix.press(...Array(menu.findIndex((row) => row.includes(title))).fill("Down"), "Enter");
  };
  await choose("Go to the next dump", 4);
  await helix.waitFor("the next change", (screen) => screen.includes(" 17:1"));
  await choose("Compare this function", 17);
  await helix.waitFor("the comparison", (screen) => screen.includes("-  %1 = add i8 %x, 0"));
});
