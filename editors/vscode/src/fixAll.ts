import { ProgressLocation, Range, window, workspace, WorkspaceEdit } from "vscode";
import type { TextEdit } from "vscode-languageclient";

import { messageOf, tell } from "./messages";
import { isIr, type Server } from "./server";

interface Outcome {
  edit: { documentChanges: [{ edits: TextEdit[] }] } | null;
  message: string;
}

export async function fixAll(server: Server): Promise<void> {
  const document = window.activeTextEditor?.document;
  if (!document || !isIr(document)) {
    tell("Nothing was fixed: this is no file of MLIR or LLVM IR.");
    return;
  }
  const { version } = document;
  const progress = { location: ProgressLocation.Window, title: "Applying proved fixes" };
  const outcome = await window
    .withProgress(progress, () => server.ask<Outcome>("foldlens/fixAll", document))
    .then(
      (answer) => answer ?? { edit: null, message: "Nothing was fixed: foldlens does not have this file open." },
      (error: unknown) => ({ edit: null, message: `Nothing was fixed: ${messageOf(error)}` }),
    );
  if (document.version !== version) {
    tell("Nothing was fixed: the file changed meanwhile.");
    return;
  }
  const edit = new WorkspaceEdit();
  const edits = outcome.edit?.documentChanges[0].edits ?? [];
  for (const { range, newText } of edits) {
    const { start, end } = range;
    edit.replace(document.uri, new Range(start.line, start.character, end.line, end.character), newText);
  }
  const isDone = edits.length === 0 || (await workspace.applyEdit(edit));
  tell(isDone ? outcome.message : "Nothing was fixed: the file cannot be edited.");
}
