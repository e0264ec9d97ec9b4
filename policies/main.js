// A checkout runs the sources. The npm package has only what was compiled from them.
require(require("node:fs").existsSync(`${__dirname}/index.ts`) ? "./index.ts" : "./dist");
