import assert from "node:assert/strict";
import { execFileSync, spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { cpSync, mkdirSync, mkdtempSync, readFileSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { basename, delimiter, dirname, join, resolve } from "node:path";
import { createInterface } from "node:readline";
import { setTimeout } from "node:timers/promises";

import { chromium, type Locator, type Page } from "playwright-core";

import { findProgram } from "../src/program";

/** Only a test that fails waits this long. */
const DEADLINE_MS = Number(process.env.DEADLINE_SECONDS ?? 240) * 1000;
/** How long a key press gets to show its effect before it is tried again. */
const ATTEMPT_MS = 5_000;

/** Of VS Code's own extensions. The others are slow to start, and some call their makers. */
const BUILT_IN = ["log", "theme-defaults"];

const QUIET_SETTINGS = {
  "workbench.startupEditor": "none",
  "workbench.secondarySideBar.defaultVisibility": "hidden",
  "workbench.editor.useModal": "off",
  "telemetry.telemetryLevel": "off",
  "workbench.enableExperiments": false,
  "chat.disableAIFeatures": true,
  "extensions.autoCheckUpdates": false,
  "extensions.ignoreRecommendations": true,
  "editor.minimap.enabled": false,
  "editor.hover.above": false,
  "files.autoSave": "off",
  "security.workspace.trust.startupPrompt": "never",
  "security.workspace.trust.banner": "never",
};

/**
 * VS Code with the packaged extension: code-server on loopback, shown in headless Chromium. It has a
 * home of its own, whose `bin` is on the PATH, and it opens a folder that is not trusted.
 */
export class Workbench {
  readonly home = mkdtempSync(join(tmpdir(), "foldlens-vscode-"));
  private readonly cleanups: (() => unknown)[] = [
    () => {
      rmSync(this.home, { recursive: true, force: true, maxRetries: 10 });
    },
  ];
  readonly folder = join(this.home, "samples");
  private group?: number;
  page!: Page;

  async start(settings: object): Promise<void> {
    for (const files of ["../samples", "test/files"]) {
      cpSync(files, this.folder, { recursive: true });
    }
    for (const place of ["user-data/User", "user-data/Machine", "bin", ".cargo/bin"]) {
      mkdirSync(join(this.home, place), { recursive: true });
    }
    writeFileSync(join(this.home, "user-data/User/settings.json"), JSON.stringify(QUIET_SETTINGS));
    this.configure(settings);
    const address = await this.startServer();

    const executablePath = await findProgram(process.env.CHROMIUM ?? "chromium");
    // The browser needs no host but the workbench's.
    const args = ["--disable-gpu", "--disable-quic", "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"];
    const browser = await chromium.launch({ executablePath, args, timeout: DEADLINE_MS });
    this.cleanups.push(() => browser.close());
    this.page = await browser.newPage({ viewport: { width: 1200, height: 700 } });
    this.page.setDefaultTimeout(DEADLINE_MS);
    await this.page.goto(`${address}?folder=${this.folder}`);
    await this.page.getByRole("treeitem").first().waitFor();
    await this.run("View: Close Primary Side Bar");
  }

  private async startServer(): Promise<string> {
    const program = await findProgram("code-server");
    const env = {
      ...process.env,
      // It needs the Node.js that stands beside it.
      PATH: [dirname(program), join(this.home, "bin"), "/usr/bin", "/bin"].join(delimiter),
      // Else the extensions get the PATH of a login shell.
      VSCODE_CLI: "1",
      HOME: this.home,
      CARGO_HOME: undefined,
      XDG_CONFIG_HOME: this.home,
      XDG_DATA_HOME: this.home,
      EXTENSIONS_GALLERY: "{}",
    };
    const shipped = resolve(program, "../../share/code-server/lib/vscode/extensions");
    for (const extension of [...BUILT_IN.map((name) => join(shipped, name)), "test/neighbour"]) {
      cpSync(extension, join(this.home, "builtin-extensions", basename(extension)), { recursive: true });
    }
    const places = ["user-data", "extensions", "builtin-extensions"].flatMap((place) => [
      `--${place}-dir`,
      join(this.home, place),
    ]);
    execFileSync(program, [...places, "--install-extension", resolve("foldlens.vsix")], { env });
    const quiet = ["--disable-telemetry", "--disable-update-check", "--disable-proxy"];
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

  async reset(settings: object): Promise<void> {
    this.configure(settings);
    await this.run("Reset the Workbench");
    await this.page.locator(".tabs-container .tab, .notification-toast").first().waitFor({ state: "detached" });
  }

  /** The language servers that this workbench runs. */
  servers(): { id: number; path: string }[] {
    const found = spawnSync("pgrep", ["-a", "-g", String(this.group), "-f", " --stdio$"], { encoding: "utf8" });
    const lines = [...found.stdout.matchAll(/^(\d+) (.*) --stdio$/gm)];
    return lines.map(([, id, path = ""]) => ({ id: Number(id), path }));
  }

  /** Waits until this program is the only server, and not the process `old`. */
  async serverAt(path: string, old?: number): Promise<number> {
    let servers = this.servers();
    await this.waitFor(`one server, at ${path}`, () => {
      servers = this.servers();
      return servers.length === 1 && servers.every((it) => it.path === path && it.id !== old);
    });
    return Number(servers[0]?.id);
  }

  write(file: string, text: string): void {
    mkdirSync(dirname(join(this.folder, file)), { recursive: true });
    writeFileSync(join(this.folder, file), text);
  }

  read(file: string): string {
    return readFileSync(join(this.folder, file), "utf8");
  }

  /** Replaces the settings of the machine, which is where code-server reads a program's path. */
  configure(settings: object): void {
    const draft = join(this.home, "settings.json");
    writeFileSync(draft, JSON.stringify(settings));
    renameSync(draft, join(this.home, "user-data/Machine/settings.json"));
  }

  async open(file: string): Promise<void> {
    await this.pick(join(this.folder, file), file);
    await this.editor(`.monaco-editor.focused[data-uri$="/${file}"]`).waitFor();
  }

  async goTo(line: number, column: number): Promise<void> {
    await this.pick(`:${line}:${column}`, `line ${line}`);
    await this.cursorAt(line, column);
  }

  async cursorAt(line: number, column: number): Promise<void> {
    await this.page.getByText(`Ln ${line}, Col ${column}`, { exact: true }).waitFor();
  }

  press(key: string): Promise<void> {
    return this.page.keyboard.press(key);
  }

  /** Opens the hover at a place, until it holds `expected`. */
  async hoverAt(line: number, column: number, expected: string): Promise<Locator> {
    await this.goTo(line, column);
    const hover = this.editor(".monaco-hover", expected).filter({ visible: true });
    await this.repeatUntil(hover, async () => {
      await this.press("Escape");
      await this.run("Show or Focus Hover");
    });
    return hover;
  }

  toast(hasText?: string | RegExp): Locator {
    return this.page.locator(".notification-toast", { hasText });
  }

  async run(command: string): Promise<void> {
    await this.pick(`>${command}`, command);
  }

  private async pick(query: string, entry: string): Promise<void> {
    const input = this.page.locator(".quick-input-box input");
    await this.repeatUntil(this.page.locator(".quick-input-list .focused", { hasText: entry }), async () => {
      await this.repeatUntil(input, () => this.page.keyboard.press("F1"));
      // The box closes if something else takes the focus, and is then opened again.
      await input.fill(query, { timeout: ATTEMPT_MS }).catch(() => undefined);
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
