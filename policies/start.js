require("../lean-sdk");
require("../load").load("./policies/index.ts");
