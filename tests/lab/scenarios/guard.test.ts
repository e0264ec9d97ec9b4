import assert from "node:assert/strict";
import { waitFor } from "../../support/wait";
import {
  computectl,
  discharge,
  drainAgent,
  enlist,
  ensureDeployed,
  healthyFleet,
  hypervisor,
  isHeld,
  kubectl,
  libvirt,
  type Node,
  node1,
  node2,
  node3,
  novaCompute,
  schedulable,
  Server,
  up,
} from "../drivers";
import { endedBy } from "../drivers/turnover";

const kubectlDrain = (node: Node, seconds: number) =>
  kubectl(["drain", node.name, "--ignore-daemonsets", `--timeout=${seconds}s`]);

/** For three of kubectl's tries. */
const assertWaits = (node: Node) =>
  assert.rejects(kubectlDrain(node, 12), new RegExp(`run-computectl-drain-${node.name}.* disruption budget`));

const guardOn = ({ name }: Node) =>
  kubectl([
    "get",
    "pods",
    "--namespace=openstack-drain-guard",
    `--field-selector=spec.nodeName=${name}`,
    "--output=jsonpath={.items[*].status.phase}",
  ]);

async function succeeds(...words: string[]) {
  const { code, stdout, stderr } = await computectl([...words, "--stack=lab"]);
  assert.equal(code, 0, stdout + stderr);
  return stdout;
}

describe("kubectl drain, with no setting", () => {
  let server: Server;

  before(() => ensureDeployed());

  after(async () => {
    await kubectl(["uncordon", "node1", "node2", "node3"]);
    await Server.deleteAll();
    await discharge(node3);
    await ensureDeployed();
  });

  it("waits on a newly labelled node with a guest, whose cordon holds it in Placement alone", async () => {
    await enlist(node3);
    server = await Server.boot(node3);

    await assertWaits(node3);

    assert.deepEqual([await isHeld(node3), (await hypervisor(node3)).status], [true, "enabled"]);
    assert.match(await drainAgent.logs(node3), /A drain has to wait: libvirt has guests here: 1/);
    assert.match((await computectl(["doctor", "--stack=lab"])).stdout, /node3: the node is cordoned/);
  });

  it("goes on waiting while all of the node's daemons are replaced", async () => {
    const replacing = Promise.all([libvirt, novaCompute, drainAgent].map((daemon) => daemon.replace(node3)));
    await Promise.all([replacing, assertWaits(node3)]);

    await assertWaits(node3);
    assert.ok(await isHeld(node3));
  });

  it("ends with 0 once computectl drain has emptied the node", async () => {
    const [output] = await Promise.all([
      kubectlDrain(node3, 600).then(async (text) => {
        assert.equal(await node3.sh("find /etc/libvirt/qemu /run/libvirt/qemu -maxdepth 1 -name '*.xml'"), "");
        return text;
      }),
      succeeds("drain", "node3", "--to", "node1"),
    ]);

    assert.match(output, /node3 drained/);
    assert.deepEqual([(await server.node()).name, (await server.details()).status], ["node1", "ACTIVE"]);
  });

  it("leaves the host held through a resume, until it is uncordoned", async () => {
    assert.match(await succeeds("resume", "node3"), /its cordon keeps new servers off/);
    assert.deepEqual([await isHeld(node3), (await hypervisor(node3)).status], [true, "enabled"]);

    await kubectl(["uncordon", "node3"]);

    await schedulable(node3);
    await waitFor("the guard's pod", async () => (await guardOn(node3)) === "Running");
  });

  it("passes an empty node, and waits for a stopped guest", async () => {
    assert.match(await kubectlDrain(node2, 30), /node2 drained/);

    await server.act({ "os-stop": null });
    await server.settle("SHUTOFF");
    await assertWaits(node1);
  });

  it("takes its pod off a node that loses the label", async () => {
    await discharge(node3);
    assert.equal(await guardOn(node3), "");
  });

  it("passes with nodes.drainGuard off, which restarts no other pod and ends the cordon's hold", async () => {
    const ended = await endedBy(() => up({ nodes: { drainGuard: false } }));

    assert.deepEqual(
      ended.filter((pod) => !pod.startsWith("drain-agent@")),
      [],
    );
    assert.match(await kubectlDrain(node1, 30), /node1 drained/);
    await schedulable(node1);
    await kubectl(["uncordon", "node1", "node2"]);
    await healthyFleet();
  });
});
