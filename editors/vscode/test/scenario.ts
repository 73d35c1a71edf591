// The tests share one workbench, as it is slow to start. Each begins with no file open and the usual
// settings, so that it can also run alone.
//
// TESTS, a regular expression, selects by name. SCREENSHOTS may name a folder for each one's last view.

import { join } from "node:path";
import { after, test } from "node:test";

import { findProgram } from "../src/program";
import { Workbench } from "./workbench";

export const FOLDLENS = await findProgram("foldlens");
export const USUAL = { "foldlens.path": FOLDLENS };
export const workbench = new Workbench();

/** Once it has failed, the other tests fail without waiting. */
let ready: Promise<void> | undefined;
after(() => workbench.stop());

export function selectable(name: string, body: () => void | Promise<void>): void {
  if (new RegExp(process.env.TESTS ?? "").test(name)) {
    void test(name, body);
  }
}

export function scenario(name: string, body: () => Promise<void>): void {
  selectable(name, async () => {
    await (ready ??= workbench.start(USUAL));
    try {
      await body();
    } finally {
      if (process.env.SCREENSHOTS !== undefined) {
        await workbench.page.screenshot({ path: join(process.env.SCREENSHOTS, `${name}.png`) });
      }
      await (ready = workbench.reset(USUAL));
    }
  });
}
