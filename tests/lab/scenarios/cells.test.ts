import assert from "node:assert/strict";
import { waitFor } from "../../support/wait";
import { cellsOf, createSecondCell, removeSecondCell, secondCellUrl } from "../cloud/second-cell";
import {
  discharge,
  enlist,
  lastTick,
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
import { assertSafeCipher, migrationStream } from "../drivers/migration-stream";

const poolLabel = "openstack-compute/pool";

const pools = {
  old: { network: { migration: { interface: "eth0" } } },
  new: { network: { migration: { interface: "eth1" } } },
  cell2: { abstract: true, controlPlane: { transportUrl: secondCellUrl } },
  far: { extends: ["new", "cell2"] },
};

async function moveTo(node: Node, pool: string | null) {
  await node.label({ [poolLabel]: pool });
  const name = pool ?? "default";
  for (const daemon of [libvirt, novaCompute]) {
    await daemon.until(node, `to be of pool ${name}`, ({ metadata }) => metadata?.labels?.[poolLabel] === name);
  }
}

describe("pools with their own interfaces and cells", () => {
  let near: Server;
  let far: Server;

  before(async () => {
    await Promise.all([createSecondCell(), up({ pools })]);
    await node3.label({ [poolLabel]: "far" });
    await Promise.all([moveTo(node1, "old"), moveTo(node2, "new"), enlist(node3)]);
  });

  after(async () => {
    await Server.deleteAll();
    await Promise.all([moveTo(node1, null), moveTo(node2, null), discharge(node3)]);
    await node3.label({ [poolLabel]: null });
    const allowChangeFrom = { "pools.old": "deployed", "pools.new": "deployed", "pools.far": "deployed" };
    await Promise.all([removeSecondCell(), up({ allowChangeFrom })]);
  });

  it("boot a server in each cell", async () => {
    [near, far] = await Promise.all([Server.boot(node1), Server.boot(node3)]);

    assert.deepEqual([await cellsOf(near.id), await cellsOf(far.id)], [["cell1"], ["cell2"]]);
    for (const server of [near, far]) await (await server.guest()).assertRunning();
  });

  it("migrate there and back, each time to the interface of the destination's pool", async () => {
    const ways = [
      { target: node2, from: node1.secondAddress, to: node2.secondAddress },
      { target: node1, from: node2.address, to: node1.address },
    ];
    for (const { target, from, to } of ways) {
      const ticks = await (await near.guest()).ticks();

      const packets = await migrationStream(from, to, () => near.liveMigrate(target));

      assert.equal((await near.guest()).node, target);
      assert.ok(lastTick(await near.consoleOutput()) > ticks, "the guest started again from zero");
      await assertSafeCipher(packets);
    }
  });

  it("keep a node with a guest out of another cell, and its guest running", async () => {
    const guest = await far.guest();

    try {
      await moveTo(node3, "new");
      const refusal = /this node has guests, but its nova cell has no host with this node's name/;
      await waitFor("nova to refuse the node", async () => refusal.test(await novaCompute.logs(node3)), 180);
    } finally {
      await moveTo(node3, "far");
    }

    await schedulable(node3);
    await guest.assertUndisturbed();
  });
});
