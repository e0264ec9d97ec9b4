import assert from "node:assert/strict";
import { ring } from "../build/linux-guest";
import { connectCloud, discharge, enlist, node3, Server, services, up, Volume } from "../drivers";

const poolLabel = "openstack-compute/pool";

// With local disks, nothing else would give nova a Ceph key.
describe("an encrypted volume, where guests' own disks are local", () => {
  let server: Server;
  let volume: Volume;

  before(async () => {
    await up({ pools: { local: { nova: { disks: { type: "local" } } } } });
    await node3.label({ [poolLabel]: "local" });
    await Promise.all([connectCloud(), enlist(node3)]);
    [server, volume] = await Promise.all([Server.bootLinux(node3), Volume.create({ volume_type: "encrypted" })]);
  });

  after(async () => {
    await Server.deleteAll();
    await Volume.deleteAll();
    await discharge(node3);
    await node3.label({ [poolLabel]: null });
    await up({ allowChangeFrom: { "pools.local": "deployed" } });
  });

  it("attaches, and Ceph gets nothing that the guest wrote in the clear", async () => {
    await node3.sh(`test -f /var/lib/nova/instances/${server.id}/disk`);

    await server.attachVolume(volume);

    // Every block of the guest's starts with this word.
    const stored = `<(rbd export --no-progress volumes/volume-${volume.id} - | head --bytes ${2 * ring.offset})`;
    assert.equal(await services.sh(`head --bytes 4 ${stored}`), "LUKS");
    assert.equal(await services.sh(`grep --count --text labblock ${stored} || true`), "0");
    assert.notEqual(await node3.sh(`grep --count --text labblock /var/lib/nova/instances/${server.id}/disk`), "0");
  });

  it("grows under the guest, which loses no write", async () => {
    const earlier = await server.console.booted();

    await volume.extend(2);

    // LUKS' header takes a little.
    await server.console.until("the guest to see the new size", ({ disks }) =>
      disks.some(({ bytes }) => bytes > 1.99 * 2 ** 30),
    );
    await server.console.assertUndisturbed(earlier);
  });
});
