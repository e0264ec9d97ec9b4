// A checkout runs the sources. A compiled copy has JavaScript in their place, and the npm package has it in dist/.
const { existsSync } = require("node:fs");

require(["./index.ts", "./index.js"].find((file) => existsSync(`${__dirname}/${file}`)) ?? "./dist");
