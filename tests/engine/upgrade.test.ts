import assert from "node:assert/strict";
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { cluster } from "../support/cluster";
import { anyCluster, clusterId, releases, stackOf } from "../support/release";
import type { Stack } from "../support/stack";

const revealed = (_key: string, value) => (typeof value?.plaintext === "string" ? JSON.parse(value.plaintext) : value);

for (const release of readdirSync(releases).filter((name) => /^\d/.test(name))) {
  describe(`a stack that ${release} deployed`, () => {
    const saved = readFileSync(join(releases, release, "state.json"), "utf8");
    let stack: Stack;

    before("restore its state, and its objects in the cluster", async () => {
      stack = await stackOf(release);
      const imported = await stack.pulumi(["stack", "import"], saved.replaceAll(anyCluster, await clusterId()));
      assert.equal(imported.code, 0, imported.output);
      const { resources } = JSON.parse(
        (await stack.pulumi(["stack", "export", "--show-secrets"])).stdout,
        revealed,
      ).deployment;
      const objects = resources.filter(({ type }) => type.startsWith("kubernetes:")).map(({ inputs }) => inputs);
      await cluster.apply(objects, "--field-manager=openstack-compute.released", "--force-conflicts");
    });

    after(() => stack.remove());

    it("previews under its own grants with nothing replaced or deleted, and no hard stop", async () => {
      const { changes } = await stack.preview();
      assert.deepEqual(
        changes.filter(({ op }) => op !== "update" && op !== "create"),
        [],
      );
    });

    it("keeps its UUIDs and its other outputs through an `up`", async () => {
      const { outputs } = JSON.parse(saved).deployment.resources.find(({ type }) => type === "pulumi:pulumi:Stack");
      assert.match(outputs.cinder.volumes.rbd_secret_uuid, /^[0-9a-f-]{36}$/);

      await stack.up("--skip-preview");

      const current = await stack.outputs();
      for (const [name, value] of Object.entries(outputs)) assert.deepEqual(current[name], value);
    });
  });
}
