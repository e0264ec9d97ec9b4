import assert from "node:assert/strict";
import { assertUnnoticed, discharge, enlist, ensureDeployed, images, node3, Server, underLoad, up } from "../drivers";
import { assertRestarts } from "../drivers/turnover";

const newConf = { nova: { conf: { DEFAULT: { max_concurrent_builds: 9 } } }, rollout: { nodesAtOnce: 1 } };
const newImage = { ...newConf, images: { libvirt: images.otherLibvirt } };
const names = ["node1", "node2", "node3"];

describe("tenants at work on three nodes", () => {
  before(async () => {
    await ensureDeployed();
    await enlist(node3);
  });

  after(async () => {
    await Server.deleteAll();
    await discharge(node3);
  });

  it("notice neither a change to nova.conf nor a new image for libvirt", async function () {
    this.timeout("40m");

    const outcome = await underLoad({ seed: 1, atLeast: 200 }, async () => {
      await assertRestarts("nova-compute", names, () => up(newConf));
      await assertRestarts("libvirt", names, () => up(newImage));
    });

    assertUnnoticed(outcome);
    assert.deepEqual(await Server.all(), []);
  });
});
