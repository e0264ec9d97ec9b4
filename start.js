module.exports = require("./load").load("./index.ts");
