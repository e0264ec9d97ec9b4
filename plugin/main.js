// This runs only what was compiled. In a clone, `pulumi package add` and `pulumi install` compile it, by postinstall.
const { version } = require("../package.json");

require("../dist/plugin/provider.js").serve(require("node:path").dirname(__dirname), version);
