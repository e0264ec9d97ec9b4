require("./lean-sdk");
module.exports = require("./load").load("./index.ts");
