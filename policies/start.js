require("../load").load("./policies/index.ts");
