import { commands, type ExtensionContext, type LogOutputChannel, window, workspace } from "vscode";
import { LanguageClient } from "vscode-languageclient/node";

import { findProgram } from "./program";

let client: LanguageClient | undefined;
/** Starts and stops take turns, so that two quick restarts leave one server. */
let turn: Promise<void> = Promise.resolve();

export function activate(context: ExtensionContext): Promise<void> {
  const log = window.createOutputChannel("foldlens", { log: true });
  const restart = () =>
    inTurn(log, async () => {
      await stop(log);
      await start(log);
    });
  context.subscriptions.push(
    log,
    commands.registerCommand("foldlens.restart", restart),
    commands.registerCommand("foldlens.fixAll", () =>
      commands.executeCommand("editor.action.sourceAction", {
        kind: "source.fixAll.foldlens",
        apply: "first",
      }),
    ),
    workspace.onDidChangeConfiguration((change) => {
      if (change.affectsConfiguration("foldlens.path")) {
        void restart();
      }
    }),
  );
  return restart();
}

export async function deactivate(): Promise<void> {
  await turn;
  await client?.dispose();
}

function inTurn(log: LogOutputChannel, work: () => Promise<void>): Promise<void> {
  turn = turn.then(work).catch((error: unknown) => {
    log.error(String(error));
  });
  return turn;
}

async function stop(log: LogOutputChannel): Promise<void> {
  const old = client;
  client = undefined;
  // A server that does not answer is the usual reason for a restart.
  await old?.dispose().catch((error: unknown) => {
    log.warn(String(error));
  });
}

async function start(log: LogOutputChannel): Promise<void> {
  const settings = workspace.getConfiguration("foldlens");
  const path = settings.get<string>("path") || "foldlens";
  const command = await findProgram(path, workspace.workspaceFolders?.[0]?.uri.fsPath);
  if (command === undefined) {
    void reportMissing(path);
    return;
  }
  client = new LanguageClient(
    "foldlens",
    "foldlens",
    { command, args: ["--stdio"] },
    {
      documentSelector: [{ language: "llvm" }, { language: "mlir" }],
      // Pushed diagnostics show the cheap findings while hard proofs still run.
      initializationOptions: { ...settings, pushDiagnostics: true },
      outputChannel: log,
    },
  );
  await client.start();
}

async function reportMissing(path: string): Promise<void> {
  const choice = await window.showErrorMessage(
    `Cannot find the foldlens program "${path}". Install it with "cargo install --locked --path ." ` +
      `in the project's folder, or set foldlens.path to where it is.`,
    "Open Settings",
    "Try Again",
  );
  if (choice === "Open Settings") {
    await commands.executeCommand("workbench.action.openSettings", "foldlens.path");
  } else if (choice === "Try Again") {
    await commands.executeCommand("foldlens.restart");
  }
}
