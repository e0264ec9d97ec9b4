require("../load").load("./components/index.ts");
// Spelt out, so that Node finds the names that an ES module imports.
module.exports = require("../dist/components-index.js");
