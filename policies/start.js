// Pulumi hands a pack's TypeScript to ts-node, which type-checks it on every run, and passes no options to Node itself.
// Entering through JavaScript lets tsx load it instead.
require("tsx/cjs");
require("./index.ts");
