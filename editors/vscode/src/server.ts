// The language server's life: it starts with the first file of IR, and anew when its program changes.

import { type ChildProcess, spawn } from "node:child_process";
import { setTimeout } from "node:timers/promises";

import {
  type CancellationToken,
  commands,
  env,
  EventEmitter,
  type Position,
  type TextDocument,
  window,
  workspace,
} from "vscode";
import {
  CloseAction,
  ErrorAction,
  ExecuteCommandRequest,
  LanguageClient,
  RevealOutputChannelOn,
} from "vscode-languageclient/node";

import { asText } from "./messages";
import { ANSWER_SECONDS, checkIsFoldlens, findProgram, ProgramError } from "./program";

/** The two sides of a comparison are excerpts, which the server must not judge. */
export const DUMP_SCHEME = "foldlens-dump";
const LANGUAGES = ["llvm", "mlir"];
const MOST_CRASHES = 4;

export function isIr(document: TextDocument): boolean {
  return LANGUAGES.includes(document.languageId) && document.uri.scheme !== DUMP_SCHEME;
}

/** Its errors go to the log. What the user must know is said once, by `Server`. */
class QuietClient extends LanguageClient {
  override error(message: string, data?: unknown): void {
    super.error(message, data, false);
  }
}

export class Server {
  private readonly log = window.createOutputChannel("foldlens", { log: true });
  private readonly started = new EventEmitter<void>();
  readonly onDidStart = this.started.event;
  private client?: LanguageClient;
  private process?: ChildProcess;
  /** Starts and stops take turns, so that two quick restarts leave one server. */
  private turn = Promise.resolve();
  /** Cuts the latest start short. */
  private attempt?: AbortController;

  follow(): { dispose(): unknown }[] {
    const startFor = (document: TextDocument) => {
      if (!this.attempt && isIr(document)) {
        void this.restart();
      }
    };
    const restartIfStarted = () => this.attempt && this.restart();
    workspace.textDocuments.forEach(startFor);
    return [
      this.log,
      workspace.onDidOpenTextDocument(startFor),
      workspace.onDidGrantWorkspaceTrust(restartIfStarted),
      workspace.onDidChangeConfiguration((it) => it.affectsConfiguration("foldlens.path") && restartIfStarted()),
    ];
  }

  restart(): Promise<void> {
    const stopped = this.stop();
    const { signal } = (this.attempt = new AbortController());
    return (this.turn = stopped.then(() => this.start(signal)));
  }

  stop(): Promise<void> {
    this.attempt?.abort();
    return (this.turn = this.turn.then(() => this.end()));
  }

  /** Sends one of foldlens's own requests. It fails with a sentence for the user. */
  async ask<T>(
    method: string,
    document: TextDocument,
    position?: Position,
    token?: CancellationToken,
  ): Promise<T | null> {
    const client = await this.running();
    const convert = client.code2ProtocolConverter;
    const params = { textDocument: convert.asTextDocumentIdentifier(document), position: convert.asPosition(position) };
    return token ? client.sendRequest(method, params, token) : client.sendRequest(method, params);
  }

  /** Runs one of the server's commands on a whole document. The server shows the outcome itself. */
  async execute(command: string, document: TextDocument): Promise<void> {
    const client = await this.running();
    const uri = client.code2ProtocolConverter.asUri(document.uri);
    await client.sendRequest(ExecuteCommandRequest.type, { command, arguments: [{ uri }] });
  }

  private async running(): Promise<LanguageClient> {
    await this.turn;
    if (!this.client?.isRunning()) {
      throw new Error("foldlens is not running. Check the setting foldlens.path, or restart the server.");
    }
    return this.client;
  }

  private async start(signal: AbortSignal): Promise<void> {
    const setting = workspace.getConfiguration("foldlens").get<string>("path")?.trim() || "foldlens";
    try {
      const folder = workspace.workspaceFolders?.[0]?.uri.fsPath;
      const program = await findProgram(setting, { folder, isTrusted: workspace.isTrusted });
      await checkIsFoldlens(program, signal);
      this.log.info(`Starting ${program}`);
      this.client = this.clientFor(program);
      const starting = this.client.start().catch(() => {
        throw new ProgramError("did not start as a language server");
      });
      const silence = setTimeout(ANSWER_SECONDS * 1000, undefined, { signal }).then(() => {
        throw new ProgramError(`did not answer within ${ANSWER_SECONDS} seconds`);
      });
      await Promise.race([starting, silence]);
      this.started.fire();
    } catch (error) {
      await this.end();
      if (!signal.aborted) {
        const flaw = error instanceof ProgramError ? error.message : `cannot be started (${String(error)})`;
        void this.report(
          `The program "${setting}" ${flaw}. Set foldlens.path to the foldlens program, which ` +
            `"cargo install --locked --path ." installs from the project's folder.`,
        );
      }
    }
  }

  private clientFor(program: string): LanguageClient {
    let crashes = 0;
    const run = () => {
      this.process = spawn(program, ["--stdio"]).on("error", (error) => {
        this.log.error(error);
      });
      return Promise.resolve(this.process);
    };
    const client: LanguageClient = new QuietClient("foldlens", "foldlens", run, {
      documentSelector: LANGUAGES.map((language) => ({ language })),
      initializationOptions: () => ({
        ...workspace.getConfiguration("foldlens"),
        // Pushed diagnostics show the cheap findings while hard proofs still run.
        pushDiagnostics: true,
        hoverShowsDiagnostics: true,
      }),
      middleware: { didOpen: (document, next) => (isIr(document) ? next(document) : Promise.resolve()) },
      outputChannel: this.log,
      revealOutputChannelOn: RevealOutputChannelOn.Never,
      initializationFailedHandler: () => false,
      errorHandler: {
        error: () => ({ action: ErrorAction.Continue }),
        closed: () => {
          const hasCrashed = client === this.client && client.isRunning();
          if (hasCrashed && ++crashes <= MOST_CRASHES) {
            return { action: CloseAction.Restart, handled: true };
          } else if (hasCrashed) {
            void this.report(
              `The program that foldlens.path names has ended ${crashes} times. See its output channel.`,
            );
          }
          return { action: CloseAction.DoNotRestart };
        },
      },
    });
    return client;
  }

  private async end(): Promise<void> {
    const { client, process } = this;
    this.client = this.process = undefined;
    // A server that does not answer is the usual reason for a restart.
    await client?.dispose().catch((error: unknown) => {
      this.log.warn(String(error));
    });
    process?.kill("SIGKILL");
  }

  private async report(message: string): Promise<void> {
    const choice = await window.showErrorMessage(asText(message), "Open Settings", "Try Again");
    if (choice === "Open Settings") {
      await commands.executeCommand(`workbench.action.${settingsPage()}`, { query: "@id:foldlens.path" });
    } else if (choice === "Try Again") {
      await this.restart();
    }
  }
}

/** The page whose value counts. The user's page hides a machine's settings in a remote window. */
function settingsPage(): string {
  if (workspace.isTrusted && workspace.getConfiguration("foldlens").inspect("path")?.workspaceValue !== undefined) {
    return "openWorkspaceSettings";
  }
  return env.remoteName === undefined ? "openGlobalSettings" : "openRemoteSettings";
}
