// The log of a pass pipeline: knowing one, walking a function's changes, and comparing two dumps.

import {
  commands,
  type Disposable,
  languages,
  Range,
  Selection,
  type TextDocument,
  type TextEditor,
  TextEditorRevealType,
  Uri,
  window,
  workspace,
} from "vscode";
import type { Position } from "vscode-languageclient";

import { tell } from "./messages";
import { DUMP_SCHEME, isIr, type Server } from "./server";

/** A compiler's messages may come before the first banner. */
const SEARCHED_LINES = 10_000;
const BANNER = /^(?:\W\[[\d;]*m)*(?:(?<mlir>\/\/ (?:-----\/\/|\*\*\*))|(?:[;#] )?\*\*\*) IR Dump /m;

interface Stop {
  title: string;
  position: Position;
}

interface Comparison {
  function: string;
  old: Stop;
  new: Stop;
  lines: string[];
}

type Answer<T> = T | { none: string };

interface History {
  previous: Answer<Stop>;
  next: Answer<Stop>;
  comparison: Answer<Comparison>;
}

export function registerLogs(server: Server): Disposable[] {
  const sides = new Sides();
  const command = <K extends keyof History>(
    name: string,
    part: K,
    act: (editor: TextEditor, found: Exclude<History[K], { none: string }>) => unknown,
  ) =>
    commands.registerCommand(name, async () => {
      const editor = window.activeTextEditor;
      const history =
        editor && (await server.ask<History>("foldlens/history", editor.document, editor.selection.active));
      const found = history?.[part];
      if (!editor || !found) {
        tell("Put the cursor in a function of a log.");
      } else if ("none" in found) {
        tell(found.none);
      } else {
        await act(editor, found as Parameters<typeof act>[1]);
      }
    });
  return [
    ...recogniseLogs(),
    ...sides.register(),
    command("foldlens.previousDump", "previous", goTo),
    command("foldlens.nextDump", "next", goTo),
    command("foldlens.compareDumps", "comparison", (editor, found) => sides.compare(editor.document, found)),
    commands.registerCommand("foldlens.findWrongPass", () => {
      const log = window.activeTextEditor?.document;
      return log && server.execute("foldlens.log.prove", log);
    }),
  ];
}

function languageOfLog(document: TextDocument): string | undefined {
  const banner = BANNER.exec(document.getText(new Range(0, 0, SEARCHED_LINES, 0)));
  return banner ? (banner.groups?.mlir ? "mlir" : "llvm") : undefined;
}

/** Gives a `.log` the language of its banners, and tells the menus whether the editor shows a log. */
function recogniseLogs(): Disposable[] {
  // A change of language opens the same document again, and a user who sets it back means it.
  const seen = new WeakSet<TextDocument>();
  const claim = (document: TextDocument) => {
    const isNew = document.languageId === "log" && document.uri.scheme !== "output" && !seen.has(document);
    const language = isNew && languageOfLog(document);
    seen.add(document);
    if (language) {
      void languages.setTextDocumentLanguage(document, language);
    }
    tellMenus();
  };
  const tellMenus = () => {
    const shown = window.activeTextEditor?.document;
    void commands.executeCommand("setContext", "foldlens.isLog", shown && isIr(shown) && !!languageOfLog(shown));
  };
  workspace.textDocuments.forEach(claim);
  return [workspace.onDidOpenTextDocument(claim), window.onDidChangeActiveTextEditor(tellMenus)];
}

function goTo(editor: TextEditor, { title, position: { line, character } }: Stop): void {
  editor.selection = new Selection(line, character, line, character);
  editor.revealRange(editor.selection, TextEditorRevealType.AtTop);
  window.setStatusBarMessage(`The dump ${title}`.replaceAll("$(", "\\$("), 5000);
}

/** The read-only documents that the diff view shows. */
class Sides {
  private readonly texts = new Map<string, string>();
  private count = 0;

  register(): Disposable[] {
    return [
      workspace.registerTextDocumentContentProvider(DUMP_SCHEME, {
        provideTextDocumentContent: (uri) => this.texts.get(uri.toString()),
      }),
      workspace.onDidCloseTextDocument(({ uri }) => this.texts.delete(uri.toString())),
    ];
  }

  async compare(log: TextDocument, { function: name, old, new: later, lines }: Comparison): Promise<void> {
    const extension = log.languageId === "mlir" ? "mlir" : "ll";
    const side = ({ position }: Stop, otherSign: string) => {
      const uri = Uri.from({
        scheme: DUMP_SCHEME,
        path: `/line ${position.line + 1}.${extension}`,
        query: String(++this.count),
      });
      const own = lines.filter((line) => !line.startsWith(otherSign));
      this.texts.set(uri.toString(), own.map((line) => `${line.slice(1)}\n`).join(""));
      return uri;
    };
    await commands.executeCommand(
      "vscode.diff",
      side(old, "+"),
      side(later, "-"),
      `${name}: ${old.title} ↔ ${later.title}`,
    );
  }
}
