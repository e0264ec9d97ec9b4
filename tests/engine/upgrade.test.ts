import assert from "node:assert/strict";
import { readdirSync, readFileSync } from "node:fs";
import { readFile, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { cluster } from "../support/cluster";
import { assertFindings, findingsIn, followAdvice } from "../support/findings";
import { anyCluster, clusterId, releases, stackOf } from "../support/release";
import type { Operation, Stack } from "../support/stack";

const verdictsIn = (run: Operation) => findingsIn(run).filter((finding) => /: (Hard stop|Caution)/.test(finding));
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

    it("is refused for its credentials in plain text, until the printed commands have encrypted them", async () => {
      const preview = await stack.attempt("preview");
      assert.match(preview.output, /ceph.volumes.key: is a credential in plain text/);
      await followAdvice(stack, preview);
      assert.doesNotMatch(await readFile(stack.file, "utf8"), /bm90IGEgcmVhbCBrZXk=/);
    });

    it("previews under its own grants with no hard stop, and nothing replaced or deleted but the guard's policies", async () => {
      const preview = await stack.preview();
      const policies = JSON.parse(saved).deployment.resources.flatMap(({ urn }) => /[^:]*-guard$/.exec(urn) ?? []);
      const drastic = preview.changes.filter(({ op }) => op !== "update" && op !== "create");
      assert.deepEqual(
        drastic.map(({ op, name }) => `${op} ${name}`).sort(),
        policies.map((name) => `delete ${name}`).sort(),
      );
      assert.deepEqual(verdictsIn(preview), []);
    });

    it("is stopped by a fact that it may not have remembered, in the same update as the upgrade", async () => {
      const settings = await readFile(stack.file, "utf8");
      await writeFile(stack.file, settings.replace("user: cinder", "user: other"));
      const preview = await stack.attempt("preview");
      await writeFile(stack.file, settings);

      assert.notEqual(preview.code, 0);
      assertFindings(verdictsIn(preview), [/^error: Hard stop: ceph.volumes.user changes from cinder to other/]);
    });

    it("keeps its UUIDs and its other outputs through an `up`", async () => {
      const { outputs } = JSON.parse(saved).deployment.resources.find(({ type }) => type === "pulumi:pulumi:Stack");
      assert.match(outputs.cinder.volumes.rbd_secret_uuid, /^[0-9a-f-]{36}$/);

      await stack.up("--skip-preview");

      const current = await stack.outputs();
      for (const [name, value] of Object.entries(outputs)) assert.deepEqual(current[name], value);
    });

    it("then has the record that computectl reads", async () => {
      const { resources } = JSON.parse(await stack.export()).deployment;
      const { namespace } = resources.find(({ urn }) => urn.endsWith("/compute-deployed")).inputs.metadata;
      const { data } = await cluster.get(namespace, "configmap/compute-deployed");
      assert.ok(JSON.parse(data["stack.json"]).daemonSets.includes("compute-nova-default"));
    });
  });
}
