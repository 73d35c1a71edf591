import assert from "node:assert/strict";
import { execFileSync, spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { cpSync, mkdirSync, mkdtempSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { delimiter, dirname, join, resolve } from "node:path";
import { createInterface } from "node:readline";
import { setTimeout } from "node:timers/promises";

import { chromium, type Locator, type Page } from "playwright-core";

import { findProgram } from "../src/program";

const DEADLINE_MS = 240_000;
/** How long a key press gets to show its effect before it is tried again. */
const ATTEMPT_MS = 10_000;

const QUIET_SETTINGS = {
  "workbench.startupEditor": "none",
  "workbench.secondarySideBar.defaultVisibility": "hidden",
  "telemetry.telemetryLevel": "off",
  "workbench.enableExperiments": false,
  "chat.disableAIFeatures": true,
  "extensions.autoCheckUpdates": false,
  "extensions.ignoreRecommendations": true,
  "editor.minimap.enabled": false,
  "editor.hover.above": false,
  "files.autoSave": "off",
};

/** VS Code with the packaged extension: code-server on loopback, shown in headless Chromium. */
export class Workbench {
  private readonly home = mkdtempSync(join(tmpdir(), "foldlens-vscode-"));
  private readonly cleanups: (() => unknown)[] = [];
  readonly folder = join(this.home, "samples");
  private group?: number;
  page!: Page;

  async start(samples: string, settings: object): Promise<void> {
    this.cleanups.push(() => {
      rmSync(this.home, { recursive: true, force: true, maxRetries: 10 });
    });
    cpSync(samples, this.folder, { recursive: true });
    for (const place of ["user-data/User", "user-data/Machine", "builtin-extensions"]) {
      mkdirSync(join(this.home, place), { recursive: true });
    }
    writeFileSync(join(this.home, "user-data/User/settings.json"), JSON.stringify(QUIET_SETTINGS));
    this.configure(settings);
    const address = await this.startServer();

    const executablePath = await findProgram(process.env.CHROMIUM ?? "chromium");
    assert(executablePath, "put chromium on the PATH, or set CHROMIUM");
    // The browser needs no host but the workbench's.
    const args = ["--disable-gpu", "--disable-quic", "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"];
    const browser = await chromium.launch({ executablePath, args, timeout: DEADLINE_MS });
    this.cleanups.push(() => browser.close());
    this.page = await browser.newPage({ viewport: { width: 1200, height: 700 } });
    this.page.setDefaultTimeout(DEADLINE_MS);
    await this.page.goto(`${address}?folder=${this.folder}`);
  }

  private async startServer(): Promise<string> {
    const program = await findProgram("code-server");
    assert(program, "put code-server on the PATH");
    const env = {
      ...process.env,
      // It needs the Node.js that stands beside it.
      PATH: [dirname(program), process.env.PATH].join(delimiter),
      XDG_CONFIG_HOME: this.home,
      XDG_DATA_HOME: this.home,
      EXTENSIONS_GALLERY: "{}",
    };
    // VS Code's own extensions are left out: they are slow to start, and some call their makers.
    const places = ["user-data", "extensions", "builtin-extensions"].flatMap((place) => [
      `--${place}-dir`,
      join(this.home, place),
    ]);
    execFileSync(program, [...places, "--install-extension", resolve("foldlens.vsix")], { env });
    const quiet = ["--disable-telemetry", "--disable-update-check", "--disable-workspace-trust", "--disable-proxy"];
    const server = spawn(program, [...places, ...quiet, "--auth", "none", "--bind-addr", "127.0.0.1:0"], {
      env,
      detached: true,
      stdio: ["ignore", "pipe", "inherit"],
    });
    this.group = server.pid;
    const ended = once(server, "exit");
    this.cleanups.push(async () => {
      // The whole group: code-server's children would outlive it.
      if (server.pid !== undefined && server.exitCode === null) {
        process.kill(-server.pid, "SIGKILL");
      }
      await ended;
    });
    for await (const line of createInterface(server.stdout)) {
      const address = /listening on (http:\S+)/.exec(line)?.[1];
      if (address !== undefined) {
        server.stdout.resume();
        return address;
      }
    }
    throw new Error("code-server ended before it listened");
  }

  async stop(): Promise<void> {
    for (const cleanup of this.cleanups.reverse()) {
      await cleanup();
    }
  }

  /** The process ids of the language servers that this workbench runs. */
  servers(): string[] {
    const found = spawnSync("pgrep", ["-g", String(this.group), "-x", "foldlens"], { encoding: "utf8" });
    return found.stdout.split("\n").filter(Boolean);
  }

  /** Replaces the settings of the machine, which is where code-server reads a program's path. */
  configure(settings: object): void {
    const draft = join(this.home, "settings.json");
    writeFileSync(draft, JSON.stringify(settings));
    renameSync(draft, join(this.home, "user-data/Machine/settings.json"));
  }

  async open(file: string): Promise<void> {
    const editor = this.editor(`.monaco-editor[data-uri$="/${file}"]`);
    await this.repeatUntil(editor, async () => {
      await this.page.getByRole("treeitem", { name: file }).dblclick();
      // A pointer that rests there brings up a tooltip over the next file.
      await this.page.mouse.move(0, 0);
    });
  }

  async goTo(line: number, column: number): Promise<void> {
    await this.pick(`:${line}:${column}`, `line ${line}`);
    await this.page.getByText(`Ln ${line}, Col ${column}`).waitFor();
  }

  async run(command: string): Promise<void> {
    await this.pick(`>${command}`, command);
  }

  private async pick(query: string, entry: string): Promise<void> {
    const input = this.page.locator(".quick-input-box input");
    await this.repeatUntil(this.page.locator(".quick-input-list .focused", { hasText: entry }), async () => {
      await this.repeatUntil(input, () => this.page.keyboard.press("F1"));
      await input.fill(query);
    });
    await this.page.keyboard.press("Enter");
  }

  /** A key press is lost while the workbench or the extension is still starting. */
  async repeatUntil(effect: Locator, action: () => Promise<void>): Promise<void> {
    await this.waitFor(String(effect), async () => {
      await action();
      const shown = effect.filter({ visible: true }).first().waitFor({ timeout: ATTEMPT_MS });
      return shown.then(
        () => true,
        () => false,
      );
    });
  }

  async waitFor(what: string, holds: () => boolean | Promise<boolean>): Promise<void> {
    const deadline = Date.now() + DEADLINE_MS;
    while (!(await holds())) {
      assert(Date.now() < deadline, `timed out waiting for ${what}`);
      await setTimeout(50);
    }
  }

  /** The part of the open file's editor that `selector` names. */
  editor(selector: string, hasText?: string): Locator {
    return this.page.locator(`.editor-instance ${selector}`, { hasText });
  }
}
