#!/usr/bin/env node
// A checkout runs the sources. A compiled copy has JavaScript in their place, and the npm package has it in dist/.
const { existsSync } = require("node:fs");

process.setSourceMapsEnabled(true);
if (existsSync(`${__dirname}/main.ts`)) {
  require("tsx/cjs");
  require("./main.ts");
} else {
  require(existsSync(`${__dirname}/main.js`) ? "./main.js" : "../dist/cli/main.js");
}
