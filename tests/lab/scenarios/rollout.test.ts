import assert from "node:assert/strict";
import {
  computectl,
  diagnoses,
  ensureDeployed,
  isReady,
  keepalived,
  kubectl,
  libvirt,
  node1,
  node2,
  novaCompute,
  rabbitmq,
  Server,
  up,
  virsh,
} from "../drivers";
import { endedBy } from "../drivers/turnover";
import { waitFor } from "../../support/wait";

const libvirtChange = { libvirt: { conf: { libvirtd: { max_workers: 43 } } } };

describe("a rollout", () => {
  let server: Server;

  before(async () => {
    await ensureDeployed();
    server = await Server.boot(node2);
  });

  after(() => Server.deleteAll());

  it("restarts nothing at either end of a migration in flight", async () => {
    const { name } = await server.guest();
    const stall = "INPUT --protocol tcp --syn --dport 49152:49215 --jump DROP";
    await node1.sh(`iptables --insert ${stall}`);
    const migration = server.liveMigrate(node1);
    try {
      await waitFor(
        "the guest to be expected on node1",
        async () => (await virsh(node1, ["list"])).includes(name),
        120,
      );
      const inFlight = (node: string) => new RegExp(`Node ${node} was still busy .*(${server.id}|${name})`);

      const ended = await endedBy(async () => {
        await assert.rejects(up({ ...libvirtChange, rollout: { timeoutSeconds: 5 } }), inFlight("node1"));
        assert.match((await computectl(["roll", "--stack=lab", "--node=node2"])).stdout, inFlight("node2"));
      });

      assert.deepEqual(ended, []);
    } finally {
      await node1.sh(`iptables --delete ${stall}`);
      await migration;
    }
    assert.equal((await server.guest()).node, node1);
  });

  it("is not held up by a stopped node", async () => {
    const kubelet = await node1.pidOf("kubelet");
    await node1.run(["kill", "-STOP", kubelet]);
    try {
      await kubectl(["wait", "--for=condition=Ready=Unknown", "--timeout=3m", "node/node1"]);

      const ended = await endedBy(async () => {
        assert.match((await up(libvirtChange)).output, /Skipped node node1, which is not ready/);
      });

      assert.deepEqual(ended, ["libvirt@node2"]);
      await diagnoses("node-not-ready", node1, /Kubelet stopped posting/);
    } finally {
      await node1.run(["kill", "-CONT", kubelet]);
      await kubectl(["wait", "--for=condition=Ready", "--timeout=3m", "node/node1"]);
      for (const daemon of [keepalived, libvirt, novaCompute]) await daemon.ready(node1);
    }
  });

  it("restarts one node while RabbitMQ is away, however often it runs", async () => {
    const guest = await server.guest();
    const change = { nova: { reservedMemoryMiB: 601 }, rollout: { nodesAtOnce: 1, timeoutSeconds: 5 } };

    const ended = await rabbitmq.whileStopped(async () => {
      for (const node of [node1, node2]) await novaCompute.until(node, "to be unready", (pod) => !isReady(pod));
      return endedBy(async () => {
        await assert.rejects(up(change), /stopped at node node1/);
        await assert.rejects(up(change), /stopped at node node1/);
      });
    });
    assert.deepEqual(ended, ["nova-compute@node1"]);

    await up();
    await guest.assertUndisturbed();
  });
});
