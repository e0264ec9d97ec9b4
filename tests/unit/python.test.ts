import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { readdirSync } from "node:fs";
import { basename, delimiter, dirname, resolve } from "node:path";

const folders = [
  "lib/workload/scripts",
  "components/libvirt/scripts",
  "components/libvirt/guard/scripts",
  "components/nova-compute",
  "components/nova-compute/scripts",
  "tests/support",
];

describe("the pods' Python", () => {
  for (const file of readdirSync(__dirname, { recursive: true }).filter((name) => /\btest_\w+\.py$/.test(name))) {
    it(`passes ${file}`, () => {
      const env = { ...process.env, PYTHONPATH: folders.map((folder) => resolve(folder)).join(delimiter) };
      const { status, stderr } = spawnSync("python3", ["-B", "-m", "unittest", basename(file)], {
        cwd: resolve(__dirname, dirname(file)),
        env,
        encoding: "utf8",
      });
      assert.equal(status, 0, stderr);
      assert.match(stderr, /^Ran [1-9]/m);
    });
  }
});
