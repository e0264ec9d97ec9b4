// Pulumi hands a pack's TypeScript to ts-node, which type-checks it on every run, and passes no options to Node itself.
// Entering through JavaScript lets tsx load it instead. The large libraries come first, so tsx need not scan them.
require("@pulumi/policy");
require("zod");
require("tsx/cjs");
require("./index.ts");
