import assert from "node:assert/strict";
import { checkout } from "../../tools/scratch-project";
import { run } from "../../tools/toolchain/run";

describe("the lean SDK", () => {
  it("starts without TypeScript and npm's resolver, and still serializes a function and finds its code", async () => {
    const script = `
      require("./lean-sdk");
      const { runtime } = require("@pulumi/pulumi");
      const loaded = () => Object.keys(require.cache).filter((file) => /typescript.js$|arborist.lib.node.js$/.test(file));
      (async () => {
        const before = loaded();
        const { text } = await runtime.serializeFunction(() => 6 * 7);
        const paths = [...(await runtime.computeCodePaths()).keys()];
        console.log(JSON.stringify({ before, after: loaded(), text, paths }));
      })();`;
    const { before, after, text, paths } = JSON.parse(await run(process.execPath, ["-e", script], { cwd: checkout }));
    assert.deepEqual(before, []);
    assert.notDeepEqual(after, []);
    assert.match(text, /6 \* 7/);
    assert.ok(paths.includes("node_modules/zod"));
  });
});
