import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { cluster } from "../support/cluster";
import { SpareCluster } from "../support/spare-cluster";
import { type Operation, Stack } from "../support/stack";

function programThatMakes(makes: string): Promise<Stack> {
  const config = { makes, namespace: `made-${makes}`, context: cluster.context, kubeconfig: cluster.env.KUBECONFIG };
  return Stack.create({ program: join(__dirname, "embedding-program"), pack: false, config });
}

describe("ComputeStack in a program that makes its namespace", () => {
  let stack: Stack;
  let update: Operation;

  before(async () => {
    stack = await programThatMakes("namespace");
    update = await stack.up();
  });
  after(() => stack.remove());

  it("only warns of the namespace in the preview, and looks for it after dependsOn in the update", () => {
    const [preview, applied] = update.output.split(/^Updating/m);
    assert.match(preview, /warning: Preflight: Namespace made-namespace does not exist.* looks again/);
    assert.doesNotMatch(applied, /Namespace made-namespace does not exist/);
  });

  it("exposes its children, and registers its outputs", async () => {
    const live = await cluster.get("made-namespace", "daemonset/compute-libvirt-default");
    assert.equal((await stack.outputs()).libvirtUid, live.metadata.uid);

    const { resources } = JSON.parse(await stack.export()).deployment;
    const outputsOf = (type: string) => resources.find((one) => one.type.endsWith(`:index:${type}`)).outputs;
    assert.match(outputsOf("ComputeStack").cinder.volumes.rbd_secret_uuid, /^[0-9a-f-]{36}$/);
    assert.match(outputsOf("ComputeStack").parts.nova.urn, /NovaCompute::compute-nova$/);
    assert.match(outputsOf("Libvirt").daemonSets["compute-libvirt-default"].urn, /DaemonSet::/);
    assert.equal(outputsOf("Issuers").signers.api.name, "libvirt-api");
  });

  it("takes a key that is a Promise, and keeps it out of the state", async () => {
    assert.equal((await cluster.get("made-namespace", "secret/compute-ceph")).data.volumes, btoa("M4rk3rPw"));
    assert.doesNotMatch(await stack.export(), new RegExp(`M4rk3rPw|${btoa("M4rk3rPw")}`));
  });

  it("reads its provider also in a refresh and a destroy that run the program", async () => {
    await stack.refresh("--run-program", "--skip-preview");
    await stack.destroy("--run-program", "--exclude-protected", "--skip-preview");
    assert.deepEqual(await cluster.list("made-namespace", "daemonsets"), []);
  });
});

for (const made of ["cluster", "provider"]) {
  describe(`ComputeStack in a program that makes its ${made}`, () => {
    let stack: Stack;

    before(async () => (stack = await programThatMakes(made)));
    after(() => stack.remove());

    it("previews without it, deploys to it, and shows its token nowhere", async () => {
      const { output } = await stack.up();
      const [preview, applied] = output.split(/^Updating/m);
      assert.match(preview, /Not checked: the cluster, because its address is not known/);
      assert.match(applied, /Preflight: Secret nova-keystone-user does not exist/);
      assert.ok(await cluster.get(`made-${made}`, "daemonset/compute-libvirt-default"));

      const { token } = JSON.parse(readFileSync(cluster.env.KUBECONFIG, "utf8")).users[0].user;
      assert.ok(!(output + (await stack.export())).includes(token));
      await stack.preview("--expect-no-changes");
    });
  });
}

describe("ComputeStack with a provider", () => {
  const spare = new SpareCluster();
  const shared = () => ({ context: cluster.context, kubeconfig: cluster.env.KUBECONFIG });
  let stack: Stack;

  async function assertRefused(choice: object, text: RegExp) {
    await stack.configure({ makes: "choice", namespace: "made-choice", ...shared(), ...choice });
    const { code, output, changes } = await stack.attempt("up", "--skip-preview");
    assert.notEqual(code, 0);
    assert.match(output, text);
    assert.deepEqual(
      changes.filter(({ type }) => type.startsWith("kubernetes:")),
      [],
    );
  }

  before(async () => (stack = await programThatMakes("choice")));
  after(() => stack.remove());

  it("is refused if `cluster` is another one", async () => {
    const provider = { context: spare.context, kubeconfig: spare.kubeconfig };
    await assertRefused({ provider, cluster: shared() }, /error: Preflight: .* lead to different places/);
  });

  it("is refused if that names no cluster", async () => {
    await assertRefused({ provider: { kubeconfig: spare.kubeconfig } }, /error: Preflight: .* names no cluster/);
  });
});

describe("ComputeStack in a program that gives it a secret as a UUID", () => {
  it("is refused before it makes any object", async () => {
    const stack = await programThatMakes("leak");
    const { code, output } = await stack.attempt("up", "--skip-preview").finally(() => stack.remove());
    assert.notEqual(code, 0);
    assert.match(output, /ceph.volumes.uuid: is a secret/);
    assert.equal(await cluster.get("default", "namespace/made-leak"), undefined);
  });
});
