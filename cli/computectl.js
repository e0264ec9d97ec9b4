#!/usr/bin/env node
require("../load").load("./cli/main.ts");
