import assert from "node:assert/strict";
import { discharge, enlist, ensureDeployed, guestImages, node3, nova, placement, Server, up } from "../drivers";

const trait = "CUSTOM_FAST_DISKS";

describe("a pool's trait", () => {
  before(async () => {
    await ensureDeployed({ pools: { fast: { nova: { traits: [trait] } } } });
    await nova.post("/flavors", { flavor: { id: "fast", name: "fast", ram: 64, vcpus: 1, disk: 1 } });
    await nova.post("/flavors/fast/os-extra_specs", { extra_specs: { [`trait:${trait}`]: "required" } });
  });

  after(async () => {
    await Server.deleteAll();
    await nova.send("DELETE", "/flavors/fast");
    await discharge(node3);
    await node3.label({ "openstack-compute/pool": null });
    await up({ allowChangeFrom: { "pools.fast": "deployed" } });
  });

  it("is on a newly labelled node and no other, and draws the flavor that asks for it", async () => {
    await node3.label({ "openstack-compute/pool": "fast" });
    const { id } = await enlist(node3);
    const { resource_providers: providers } = await placement.get(`/resource_providers?required=${trait}`);
    assert.deepEqual(
      providers.map(({ uuid }) => uuid),
      [id],
    );

    const request = { name: "fast", imageRef: guestImages.ticker.id, flavorRef: "fast", networks: "none" };
    const server = new Server((await nova.post("/servers", { server: request })).server.id);
    await server.settle("ACTIVE");
    assert.equal(await server.node(), node3);
  });
});
