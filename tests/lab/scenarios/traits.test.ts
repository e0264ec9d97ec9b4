import assert from "node:assert/strict";
import { waitFor } from "../../support/wait";
import {
  diagnoses,
  discharge,
  ensureDeployed,
  guestImages,
  hypervisor,
  node1,
  node2,
  node3,
  nodes,
  nova,
  placement,
  schedulable,
  Server,
  up,
} from "../drivers";

const trait = "CUSTOM_FAST_DISKS";
const zoneLabel = "topology.kubernetes.io/zone";

interface Aggregate {
  id: number;
  name: string;
  hosts: string[];
}

const aggregates = async () => (await nova.get<{ aggregates: Aggregate[] }>("/os-aggregates")).aggregates;

async function aggregatesOfNode3(): Promise<string> {
  const own = (await aggregates()).filter(({ hosts }) => hosts.some((host) => host.split(".")[0] === node3.name));
  return own
    .map(({ name }) => name)
    .sort()
    .join();
}

describe("a pool's zone, aggregates and trait", () => {
  before(async () => {
    // A server that another scenario has left would keep its host out of the zone.
    await ensureDeployed();
    await Server.deleteAll();
    for (const node of [node1, node2]) await node.label({ [zoneLabel]: "west" });
    await ensureDeployed({
      nodes: { zoneLabel, availabilityZones: true },
      nova: { aggregates: [] },
      pools: { fast: { nova: { traits: [trait], aggregates: ["fast"] } } },
    });
    await nova.post("/flavors", { flavor: { id: "fast", name: "fast", ram: 64, vcpus: 1, disk: 1 } });
    await nova.post("/flavors/fast/os-extra_specs", { extra_specs: { [`trait:${trait}`]: "required" } });
  });

  after(async () => {
    await Server.deleteAll();
    await nova.send("DELETE", "/flavors/fast");
    await discharge(node3);
    await node3.label({ "openstack-compute/pool": null });
    await up({ allowChangeFrom: { "pools.fast": "deployed" } });
    for (const node of nodes) await node.label({ [zoneLabel]: null });
    for (const { id, hosts } of await aggregates()) {
      for (const host of hosts) await nova.post(`/os-aggregates/${id}/action`, { remove_host: { host } });
      await nova.send("DELETE", `/os-aggregates/${id}`);
    }
  });

  it("keep a newly labelled node from the scheduler while it has no zone", async () => {
    await node3.label({ "openstack-compute/pool": "fast", "openstack-compute-node": "enabled" });
    await waitFor("node3 to join its aggregate", async () => (await aggregatesOfNode3()) === "fast", 300);
    await diagnoses("unready", node3, /gets no servers yet: the node has no label/, 180);
    const { id } = await waitFor("nova to list node3", () => hypervisor(node3));
    assert.deepEqual((await placement.get(`/resource_providers/${id}/inventories`)).inventories, {});
  });

  it("are on that node and no other before its first server, and draw the flavor that asks for the trait", async () => {
    await node3.label({ [zoneLabel]: "east" });
    const { id } = await schedulable(node3);
    assert.equal(await aggregatesOfNode3(), "east,fast");
    const { resource_providers: providers } = await placement.get(`/resource_providers?required=${trait}`);
    assert.deepEqual(
      providers.map(({ uuid }) => uuid),
      [id],
    );

    for (const wish of [{ flavorRef: "fast" }, { flavorRef: "tiny", availability_zone: "east" }]) {
      const request = { name: "first", imageRef: guestImages.ticker.id, networks: "none", ...wish };
      const server = new Server((await nova.post("/servers", { server: request })).server.id);
      await server.settle("ACTIVE");
      assert.equal(await server.node(), node3);
    }
  });

  it("keep the zone under guests, with a report, and change it once the node is empty", async () => {
    await node3.label({ [zoneLabel]: "west" });
    await diagnoses("aggregates-differ", node3, /cannot join the zone west: .*instance/, 120);
    assert.equal(await aggregatesOfNode3(), "east,fast");

    await Server.deleteAll();
    await waitFor("node3 to change its zone", async () => (await aggregatesOfNode3()) === "fast,west", 180);
  });

  it("go with the pool, unlike a membership that an operator made", async () => {
    const { host } = (await schedulable(node3)).service;
    const { aggregate } = await nova.post("/os-aggregates", { aggregate: { name: "licensed" } });
    await nova.post(`/os-aggregates/${aggregate.id}/action`, { add_host: { host } });

    await node3.label({ "openstack-compute/pool": null });
    await waitFor("node3 to leave its aggregate", async () => (await aggregatesOfNode3()) === "licensed,west", 400);
  });
});
