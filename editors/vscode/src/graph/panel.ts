// The panel beside the text, which keeps its view in step with the cursor and the edits.

import { randomUUID } from "node:crypto";
import { setTimeout } from "node:timers/promises";

import {
  CancellationTokenSource,
  Disposable,
  Range,
  type TextEditor,
  Uri,
  ViewColumn,
  type Webview,
  type WebviewPanel,
  window,
  workspace,
} from "vscode";

import { messageOf } from "../messages";
import { isIr, type Server } from "../server";
import type { Action, Graph, Update } from "./model";

/** A pause in the typing. */
const PAUSE_MS = 150;

export class GraphPanel {
  private static open?: GraphPanel;
  private readonly panel: WebviewPanel;
  private editor?: TextEditor;
  /** What the view shows, while it is true of the editor's text. */
  private graph?: Graph;
  private asking?: CancellationTokenSource;

  static show(server: Server, extension: Uri): void {
    GraphPanel.open?.panel.reveal(undefined, true);
    GraphPanel.open ??= new GraphPanel(server, extension);
  }

  private constructor(
    private readonly server: Server,
    extension: Uri,
  ) {
    this.panel = window.createWebviewPanel(
      "foldlens.graph",
      "Control Flow",
      { viewColumn: ViewColumn.Beside, preserveFocus: true },
      {
        enableScripts: true,
        enableForms: false,
        localResourceRoots: ["dist", "media"].map((it) => Uri.joinPath(extension, it)),
      },
    );
    const { webview } = this.panel;
    webview.html = page(webview, extension);
    const listeners = Disposable.from(
      webview.onDidReceiveMessage((action: Action) => (action === "ready" ? this.refresh() : this.goTo(action.block))),
      window.onDidChangeActiveTextEditor(this.follow),
      window.onDidChangeTextEditorSelection(({ textEditor }) => {
        this.follow(textEditor);
      }),
      workspace.onDidChangeTextDocument(
        ({ document, contentChanges }) =>
          document === this.editor?.document && contentChanges.length > 0 && this.refresh(),
      ),
      workspace.onDidChangeConfiguration((change) => change.affectsConfiguration("foldlens") && this.refresh()),
      server.onDidStart(() => this.refresh()),
    );
    this.panel.onDidDispose(() => {
      listeners.dispose();
      this.asking?.cancel();
      GraphPanel.open = undefined;
    });
    this.follow(window.activeTextEditor);
  }

  private readonly follow = (editor?: TextEditor): void => {
    if (!editor || !isIr(editor.document)) {
      return;
    }
    const range = editor.document === this.editor?.document ? this.graph?.range : undefined;
    const { line } = editor.selection.active;
    this.editor = editor;
    if (range && range.start.line <= line && line <= range.end.line) {
      this.post({ line });
    } else {
      void this.refresh();
    }
  };

  private async refresh(): Promise<void> {
    this.graph = undefined;
    this.asking?.cancel();
    const { token } = (this.asking = new CancellationTokenSource());
    const isSuperseded = () => token.isCancellationRequested;
    await setTimeout(PAUSE_MS);
    // A hidden view is loaded anew when it is shown, and then asks again.
    if (isSuperseded() || !this.panel.visible) {
      return;
    }
    const { editor } = this;
    const asked = editor && this.server.ask<Graph>("foldlens/graph", editor.document, editor.selection.active, token);
    const answer = await asked?.catch(messageOf);
    if (isSuperseded()) {
      return;
    } else if (!editor || !answer || typeof answer === "string") {
      this.post({ note: typeof answer === "string" ? answer : "Put the cursor in a function." });
    } else if (answer.blocks.length === 0) {
      this.post({ note: `${answer.name} is not drawn, as it is not well formed.` });
    } else {
      this.graph = answer;
      this.post({ graph: answer, line: editor.selection.active.line });
    }
  }

  private async goTo(block: number): Promise<void> {
    const start = this.graph?.blocks[block]?.range.start;
    if (this.editor && start) {
      const selection = new Range(start.line, start.character, start.line, start.character);
      await window.showTextDocument(this.editor.document, { viewColumn: this.editor.viewColumn, selection });
    }
  }

  private post(update: Update): void {
    void this.panel.webview.postMessage(update);
  }
}

/** It holds nothing of the document, and may load only its own script and style sheet. */
function page(webview: Webview, extension: Uri): string {
  const address = (path: string) => webview.asWebviewUri(Uri.joinPath(extension, path)).toString();
  const nonce = randomUUID();
  const policy = `default-src 'none'; script-src 'nonce-${nonce}'; style-src ${webview.cspSource}; base-uri 'none'; form-action 'none'`;
  return `<!DOCTYPE html>
<html lang="en">
  <head>
    <meta charset="utf-8">
    <meta http-equiv="Content-Security-Policy" content="${policy}">
    <link rel="stylesheet" href="${address("media/graph.css")}">
  </head>
  <body><script nonce="${nonce}" src="${address("dist/graph.js")}"></script></body>
</html>`;
}
