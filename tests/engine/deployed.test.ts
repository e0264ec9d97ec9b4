import assert from "node:assert/strict";
import { join } from "node:path";
import { checkout } from "../../tools/scratch-project";
import { computectl } from "../support/computectl";
import { baseConfig } from "../support/fake-cluster";
import { SpareCluster } from "../support/spare-cluster";
import { type Config, Stack } from "../support/stack";
import { StandInNodes } from "../support/stand-in-nodes";

describe("the record that `pulumi up` leaves for computectl", () => {
  const spare = new SpareCluster();
  const nodes = new StandInNodes(spare, ["node1", "node2"], { "openstack-compute-node": "enabled" });
  const kubectl = (...args: string[]) => spare.kubectl("--namespace=openstack", ...args);
  const secrets = {
    "controlPlane.transportUrl": "rabbit://nova:marker@rabbitmq/",
    "ceph.volumes.key": `AQ${"marker".repeat(6)}==`,
  };
  let stack: Stack;

  /** With a generated UUID and two Pulumi secrets, none of which computectl can know. */
  const configure = (config: Config = {}) =>
    stack.configure({
      cluster: { context: spare.context, kubeconfig: spare.kubeconfig },
      controlPlane: baseConfig.controlPlane,
      ceph: { volumes: { user: "cinder", conf: baseConfig.ceph.volumes.conf } },
      nova: baseConfig.nova,
      monitoring: { exporter: { enabled: false } },
      nodes: { drainGuard: false },
      rollout: { settleSeconds: 0 },
      ...config,
    });
  const changed = { libvirt: { waitSeconds: 7 }, rollout: { settleSeconds: 0, timeoutSeconds: 10 } };
  const recorded = async () => JSON.parse(await kubectl("get", "configmap/compute-deployed", "-o=json")).data;
  const timeoutIn = (data) => JSON.parse(data["stack.json"]).rollout.timeoutSeconds;
  const planRoll = () => computectl(["roll", "--dry-run", "--config", stack.file]);

  before(async () => {
    await kubectl("create", "namespace", "openstack");
    stack = await Stack.create({ secrets });
    await configure();
    await stack.up("--skip-preview");
  });
  after(() => stack.remove());

  it("passes the pack, holds no credential, and is what the file gives", async () => {
    assert.doesNotMatch(JSON.stringify(await recorded()), /marker/);
    const { code, stdout, stderr } = await planRoll();
    assert.deepEqual([code, stdout], [0, "Nothing is outdated.\n"], stderr);
    assert.doesNotMatch(stderr, /differs/);
  });

  it("is not written by a preview, and roll warns of the file", async () => {
    await configure(changed);
    await stack.preview();
    assert.equal(timeoutIn(await recorded()), 900);
    assert.match((await planRoll()).stderr, /warning: .* differs from what is deployed/);
  });

  it("describes the new objects after a rollout that failed", async () => {
    nodes.broken = true;
    const { output } = await stack.attempt("up", "--skip-preview").finally(() => (nodes.broken = false));
    assert.match(output, /The rollout stopped at node node1/);
    await kubectl("wait", "--for=condition=Ready", "pods", "--all");

    assert.equal(timeoutIn(await recorded()), 10);
    const { stdout, stderr } = await planRoll();
    assert.equal(stdout, "Step 1, node node2: restart libvirt\n");
    assert.doesNotMatch(stderr, /differs/);
  });

  it("lets an operator with deploy/operator-rbac.yaml and no file go on from there", async () => {
    await spare.kubectl("apply", "--filename", join(checkout, "deploy/operator-rbac.yaml"));
    const kubeconfig = await spare.kubeconfigFor((await kubectl("create", "token", "compute-operator")).trim());
    const address = ["--kubeconfig", kubeconfig, "--context", spare.context];
    const as = "--as=system:serviceaccount:openstack:compute-operator";
    assert.equal((await spare.kubectl("auth", "can-i", "get", "leases", "-n=kube-node-lease", as)).trim(), "yes");

    // A rollout asks for all its rights first, also in a dry run. No kubelet here could count a node's guests.
    const { code, stdout, stderr } = await computectl(["roll", "--dry-run", ...address]);
    assert.deepEqual([code, stdout], [0, "Step 1, node node2: restart libvirt\n"], stderr);
    const { json } = await computectl(["doctor", "--json", ...address]);
    assert.deepEqual(
      json.nodes.map(({ name, daemons }) => [name, daemons.libvirt.outdated]),
      [
        ["node1", false],
        ["node2", true],
      ],
    );
  });

  it("comes back with `pulumi up --refresh` after it was deleted", async () => {
    await kubectl("delete", "configmap/compute-deployed");
    const { code, stderr } = await planRoll();
    assert.equal(code, 2);
    assert.match(stderr, /pulumi up --refresh/);

    await stack.up("--refresh", "--skip-preview");

    assert.equal((await planRoll()).stdout, "Nothing is outdated.\n");
  });
});
