// Drives the packaged extension as a user would. Needs `code-server`, `chromium` and `foldlens` on
// the PATH, and `npm run package` done. `scenario.ts` tells how to run only some of the tests.

import "./excerpt.test";
import "./findings.test";
import "./graph.test";
import "./logs.test";
import "./program.test";
import "./trust.test";
