#!/usr/bin/env node
// A checkout runs the sources. The npm package has only what was compiled from them.
process.setSourceMapsEnabled(true);
if (require("node:fs").existsSync(`${__dirname}/main.ts`)) {
  require("tsx/cjs");
  require("./main.ts");
} else {
  require("../dist/cli/main.js");
}
