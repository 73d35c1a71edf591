const { commands, Diagnostic, languages, Range, window, workspace } = require("vscode");

/** It answers in a file that is named for it, as another language server would. */
exports.activate = () => {
  const pattern = "**/beside.*";
  languages.registerHoverProvider({ pattern }, { provideHover: () => ({ contents: ["the neighbour's hover"] }) });
  const problems = languages.createDiagnosticCollection("neighbour");
  const check = (document) => {
    if (languages.match({ pattern }, document)) {
      problems.set(document.uri, [new Diagnostic(new Range(0, 0, 0, 4), "the neighbour's error")]);
    }
  };
  workspace.textDocuments.forEach(check);
  workspace.onDidOpenTextDocument(check);

  commands.registerCommand("neighbour.reset", async () => {
    for (const document of workspace.textDocuments.filter((it) => it.isDirty)) {
      await window.showTextDocument(document);
      await commands.executeCommand("workbench.action.files.revert");
    }
    problems.clear();
    for (const command of [
      "notifications.clearAll",
      "workbench.action.closePanel",
      "workbench.action.closeAllGroups",
    ]) {
      await commands.executeCommand(command);
    }
  });
};
