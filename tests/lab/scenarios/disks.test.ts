import assert from "node:assert/strict";
import { waitFor } from "../../support/wait";
import {
  computectl,
  discharge,
  enlist,
  ensureDeployed,
  hypervisor,
  kubectl,
  type Node,
  node1,
  node2,
  node3,
  nova,
  novaCompute,
  restarts,
  schedulable,
  Server,
  up,
} from "../drivers";
import type { Report } from "../drivers/linux-guest";

const poolLabel = "openstack-compute/pool";
const outOfService = "node.kubernetes.io/out-of-service";

async function setService(node: Node, fields: object) {
  return nova.send("PUT", `/os-services/${(await hypervisor(node)).service.id}`, fields);
}

async function inPool(node: Node, pool: string) {
  await node.label({ [poolLabel]: pool === "default" ? null : pool });
  await novaCompute.until(node, `to be of pool ${pool}`, ({ metadata }) => metadata?.labels?.[poolLabel] === pool);
  await schedulable(node);
  assert.equal(restarts(await novaCompute.pod(node)), 0, "the new pod did not wait for the old one");
}

const hasFolder = async (node: Node, { id }: Server) =>
  (await node.attempt(["test", "-e", `/var/lib/nova/instances/${id}`])).code === 0;

const refusalsOn = async (node: Node) =>
  (await novaCompute.logs(node)).match(/choose a host whose pool has the same nova.disks/g)?.length ?? 0;

// Each step goes on from the one before it. node1 and node3 keep disks on Ceph, and node2 in local files.
describe("a server between pools with different disks", () => {
  const servers = new Map<Node, Server>();
  const reports = new Map<Server, Report>();

  /** The move must fail for the disks' sake, and leave the server where it is. */
  async function assertRefused(server: Server, action: object, refusers: Node[]) {
    const count = async () => (await Promise.all(refusers.map(refusalsOn))).reduce((sum, n) => sum + n);
    const [home, before] = [await server.node(), await count()];
    // The API waits for a live migration's checks.
    await server.act(action).catch((error: Error) => assert.match(error.message, /40[09]/));
    await waitFor("a node to refuse", async () => (await count()) > before);
    await server.settle("ACTIVE");
    assert.equal(await server.node(), home);
  }

  async function assertHasItsData(server: Server) {
    const before = reports.get(server);
    const now = await server.console.booted(before);
    assert.ok(now.disks[0].found >= before.disks[0].count, JSON.stringify([before.disks, now.disks]));
    reports.set(server, now);
  }

  async function kill(node: Node) {
    await node.cutPower();
    await setService(node, { forced_down: true });
  }

  async function revive(node: Node) {
    if (!node.running) await node.boot();
    // nova refuses until the host has cleared away what was evacuated from it.
    await waitFor("nova to take the host back", () => setService(node, { forced_down: false, status: "enabled" }), 180);
    await schedulable(node);
  }

  before(async () => {
    await ensureDeployed({ pools: { local: { nova: { disks: { type: "local" } } } } });
    await inPool(node2, "local");
    await Promise.all(
      [node1, node2].map(async (node) => {
        const server = await Server.bootLinux(node, { config_drive: true });
        servers.set(node, server);
        reports.set(server, await server.console.booted());
      }),
    );
  });

  after(async () => {
    await kubectl(["taint", "node", "node2", `${outOfService}-`]).catch(() => undefined);
    for (const node of [node1, node2]) await revive(node);
    await Server.deleteAll();
    await discharge(node3);
    await inPool(node2, "default");
    await up({ allowChangeFrom: { "pools.local": "deployed" } });
  });

  for (const [from, to, direction] of [
    [node1, node2, "from Ceph to local files"],
    [node2, node1, "from local files to Ceph"],
  ] as const) {
    it(`is not resized or migrated ${direction}, and never stops`, async () => {
      const server = servers.get(from);
      for (const action of [
        { resize: { flavorRef: "otherLinux" } },
        { migrate: null },
        { migrate: { host: to.fqdn } },
        { "os-migrateLive": { host: null, block_migration: "auto" } },
        { "os-migrateLive": { host: to.fqdn, block_migration: true } },
      ])
        await assertRefused(server, action, [from, to]);
      reports.set(server, await server.console.assertUndisturbed(reports.get(server)));
    });
  }

  it("is resized to a fitting host when the scheduler's first choice refuses, and a revert leaves no folder", async () => {
    const server = servers.get(node1);
    await enlist(node3);
    // This weighs more than the hosts' free room.
    const { aggregate } = await nova.post<{ aggregate }>("/os-aggregates", { aggregate: { name: "preferred" } });
    const act = (action: object) => nova.post(`/os-aggregates/${aggregate.id}/action`, action);
    await act({ set_metadata: { metadata: { cpu_weight_multiplier: "1000" } } });
    await act({ add_host: { host: node2.fqdn } });
    const before = await refusalsOn(node2);
    try {
      await server.act({ resize: { flavorRef: "otherLinux" } });
      await server.settle("VERIFY_RESIZE");
    } finally {
      await act({ remove_host: { host: node2.fqdn } });
      await nova.send("DELETE", `/os-aggregates/${aggregate.id}`);
    }

    assert.equal(await server.node(), node3);
    assert.ok((await refusalsOn(node2)) > before);
    await assertHasItsData(server);

    await server.act({ revertResize: null });
    await server.settle("ACTIVE");
    await waitFor("the folder on node3 to go", async () => !(await hasFolder(node3, server)));
    await server.console.until("the guest to run again", ({ boot }) => boot && boot !== reports.get(server).boot);
    reports.set(server, await server.console.booted());
  });

  it("is evacuated from Ceph only to Ceph, and its folder goes when the host returns", async () => {
    const server = servers.get(node1);
    await kill(node1);

    await assertRefused(server, { evacuate: { host: node2.fqdn } }, [node2]);
    // nova clears the task a second time, which would fail an evacuation that had begun meanwhile.
    await waitFor("nova to finish the refusal", async () =>
      /allow-disk-loss[^]*Successfully reverted task state/.test(await novaCompute.logs(node2)),
    );
    await server.act({ evacuate: { host: node3.fqdn } });
    // nova changes the host last.
    await waitFor("the evacuation", async () => (await server.node()) === node3, 120);
    await server.settle("SHUTOFF");
    await server.act({ "os-start": null });
    await server.settle("ACTIVE");

    await assertHasItsData(server);
    await revive(node1);
    await waitFor("the folder on node1 to go", async () => !(await hasFolder(node1, server)));
  });

  it("is not evacuated from local files, and has its data when the host returns", async () => {
    const server = servers.get(node2);
    await kill(node2);

    await assertRefused(server, { evacuate: {} }, [node1, node3]);

    await revive(node2);
    await assertHasItsData(server);
  });

  it("gets a new disk only from an evacuation that is told it may", async () => {
    await node2.cutPower();
    await kubectl(["wait", "--for=condition=Ready=Unknown", "--timeout=3m", "node/node2"]);
    await kubectl(["taint", "node", "node2", `${outOfService}=nodeshutdown:NoExecute`]);

    await waitFor(
      "the evacuation",
      async () => {
        const { code, stdout, stderr } = await computectl(["evacuate", "node2", "--stack=lab", "--allow-disk-loss"]);
        assert.equal(code, 0, stdout + stderr);
        return true;
      },
      240,
    );

    assert.notEqual(await servers.get(node2).node(), node2);
    await servers.get(node2).settle("ACTIVE");
  });
});
