import { commands, type ExtensionContext } from "vscode";

import { fixAll } from "./fixAll";
import { GraphPanel } from "./graph/panel";
import { registerLogs } from "./logs";
import { Server } from "./server";

let running: Server | undefined;

export function activate(context: ExtensionContext): void {
  const server = (running = new Server());
  context.subscriptions.push(
    ...server.follow(),
    ...registerLogs(server),
    commands.registerCommand("foldlens.restart", () => server.restart()),
    commands.registerCommand("foldlens.fixAll", () => fixAll(server)),
    commands.registerCommand("foldlens.showGraph", () => {
      GraphPanel.show(server, context.extensionUri);
    }),
  );
}

export async function deactivate(): Promise<void> {
  await running?.stop();
}
