import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { readdirSync } from "node:fs";
import { delimiter, resolve } from "node:path";

const scripts = ["shared", "libvirt", "nova-compute"].map((feature) => resolve("components", feature, "scripts"));

describe("the pods' Python", () => {
  for (const file of readdirSync(__dirname).filter((name) => /^test_.*\.py$/.test(name))) {
    it(`passes ${file}`, () => {
      const env = { ...process.env, PYTHONPATH: scripts.join(delimiter) };
      const { status, stderr } = spawnSync("python3", ["-B", "-m", "unittest", file], {
        cwd: __dirname,
        env,
        encoding: "utf8",
      });
      assert.equal(status, 0, stderr);
      assert.match(stderr, /^Ran [1-9]/m);
    });
  }
});
