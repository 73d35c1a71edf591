import { window } from "vscode";

/** A notification makes a link of `[words](target)`, which a name or a path may hold. */
export function asText(message: string): string {
  return message.replaceAll("](", "] (");
}

export function tell(message: string): void {
  void window.showInformationMessage(asText(message));
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}
