// @ts-check
// Pulumi's SDK loads TypeScript and npm's resolver as it starts, which is most of its start. It needs them only to
// serialize functions, and nothing here does that. So each is replaced by a stand-in that loads it at its first use.
const { createRequire, Module } = require("node:module");

const sdk = createRequire(require.resolve("@pulumi/pulumi"));

/** @type {(file: string) => void} */
function postpone(file) {
  const standIn = Object.assign(new Module(file), { loaded: true });
  /** @type {() => Record<PropertyKey, unknown>} */
  const real = () => {
    if (sdk.cache[file] === standIn) delete sdk.cache[file];
    return sdk(file);
  };
  // An importer copies every export of a module that does not claim to be an ES module.
  standIn.exports = new Proxy({}, { get: (_, name) => name === "__esModule" || real()[name] });
  sdk.cache[file] ??= standIn;
}

for (const name of ["./typescript-shim", "@npmcli/arborist"]) {
  try {
    postpone(sdk.resolve(name));
  } catch {
    // An SDK that no longer has it does not load it either.
  }
}
