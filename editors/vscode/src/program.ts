// Turns the setting `foldlens.path` into a program that is known to be foldlens.

import { execFile } from "node:child_process";
import { access, constants, stat } from "node:fs/promises";
import { homedir } from "node:os";
import { delimiter, isAbsolute, join, resolve } from "node:path";

export const ANSWER_SECONDS = 5;
const WORKSPACE = "${workspaceFolder}";

/** Its message follows the words `The program "..."`. */
export class ProgramError extends Error {}

export interface Workspace {
  folder?: string;
  isTrusted: boolean;
}

/** The first file that the setting means and that can be run. */
export async function findProgram(setting: string, workspace: Workspace = { isTrusted: true }): Promise<string> {
  const endings = process.platform === "win32" ? [".exe", ""] : [""];
  const candidates = places(setting, workspace).flatMap((place) => endings.map((ending) => place + ending));
  let flaw: string | undefined;
  for (const path of candidates) {
    const file = await stat(path).catch(() => undefined);
    if (file?.isFile() && (await isExecutable(path))) {
      return path;
    } else if (file) {
      flaw ??= file.isDirectory() ? `is a folder (${path})` : `is not executable (${path})`;
    }
  }
  const where = isPath(setting) ? `at ${String(candidates.at(-1))}` : "on the PATH or in Cargo's bin";
  throw new ProgramError(flaw ?? `was not found ${where}`);
}

function isPath(setting: string): boolean {
  return /[\\/]/.test(setting) || setting.includes(WORKSPACE);
}

function places(setting: string, { folder, isTrusted }: Workspace): string[] {
  if (!isPath(setting)) {
    // An editor that is started from the desktop often lacks the shell's PATH.
    const cargo = join(process.env.CARGO_HOME ?? join(homedir(), ".cargo"), "bin");
    const folders = [...(process.env.PATH ?? "").split(delimiter), cargo];
    return folders.filter((it) => isAbsolute(it)).map((it) => join(it, setting));
  }
  const path = setting.replace(/^~(?=[\\/])/, homedir);
  if (isAbsolute(path) && !path.includes(WORKSPACE)) {
    return [path];
  } else if (folder === undefined) {
    throw new ProgramError("is in the workspace, but no folder is open");
  } else if (!isTrusted) {
    // Even the user's own setting would let the folder choose what runs.
    throw new ProgramError("is in the workspace, which is not trusted");
  }
  return [resolve(folder, path.split(WORKSPACE).join(folder))];
}

function isExecutable(path: string): Promise<boolean> {
  return access(path, constants.X_OK).then(
    () => true,
    () => false,
  );
}

/** Asks for the version, since the client's library reports a wrong program with stack traces, or not at all. */
export function checkIsFoldlens(path: string, signal: AbortSignal): Promise<void> {
  return new Promise((accept, refuse) => {
    const options = { signal, timeout: ANSWER_SECONDS * 1000, killSignal: "SIGKILL" } as const;
    const child = execFile(path, ["--version"], options, (error, output) => {
      if (/^foldlens \d/.test(output)) {
        accept();
      } else if (error?.killed) {
        refuse(new ProgramError(`did not answer within ${ANSWER_SECONDS} seconds`));
      } else {
        refuse(new ProgramError(error?.syscall ? `cannot be started (${String(error.code)})` : "is not foldlens"));
      }
    });
    child.stdin?.end();
  });
}
