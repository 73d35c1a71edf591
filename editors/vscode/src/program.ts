import { access, constants, stat } from "node:fs/promises";
import { homedir } from "node:os";
import { delimiter, join, resolve } from "node:path";

/** The file that the `foldlens.path` setting means, if it is there and can be run. */
export async function findProgram(setting: string, workspace = homedir()): Promise<string | undefined> {
  const endings = process.platform === "win32" ? [".exe", ""] : [""];
  for (const place of places(setting, workspace)) {
    for (const ending of endings) {
      if (await isProgram(place + ending)) {
        return place + ending;
      }
    }
  }
  return undefined;
}

function places(setting: string, workspace: string): string[] {
  if (/[\\/]/.test(setting)) {
    return [resolve(workspace, setting.replace(/^~(?=[\\/])/, homedir()))];
  }
  // An editor that is started from the desktop often lacks the shell's PATH.
  const cargo = join(process.env.CARGO_HOME ?? join(homedir(), ".cargo"), "bin");
  const folders = [...(process.env.PATH ?? "").split(delimiter), cargo];
  return folders.filter(Boolean).map((folder) => join(folder, setting));
}

async function isProgram(path: string): Promise<boolean> {
  try {
    await access(path, constants.X_OK);
    return (await stat(path)).isFile();
  } catch {
    return false;
  }
}
