import assert from "node:assert/strict";
import {
  cephUuid,
  control,
  discharge,
  enlist,
  ensureDeployed,
  exporter,
  hypervisor,
  labStack,
  lastTick,
  node1,
  node2,
  node3,
  schedulable,
  Server,
  services,
} from "../../drivers";
import { waitFor } from "../../../support/wait";

describe("joining the cloud", () => {
  before(() => ensureDeployed());

  after(async () => {
    await Server.deleteAll();
    await discharge(node3);
  });

  it("makes each labelled node a hypervisor under its full name, and no other", async () => {
    for (const node of [node1, node2]) assert.equal((await schedulable(node)).service.host, node.fqdn);
    assert.equal(await hypervisor(node3), undefined);
  });

  it("boots a server with its disk on Ceph, through the generated UUID", async () => {
    const server = await Server.boot(node1);
    const guest = await server.guest();

    assert.match(await guest.virsh("dumpxml"), new RegExp(`<secret type='ceph' uuid='${await cephUuid()}'/>`));
    const countOnDisk = `od -An -tu2 -j512 -N2 <(rbd export --no-progress vms/${server.id}_disk -)`;
    await waitFor("the guest's count to reach Ceph", async () => Number(await services.sh(countOnDisk)) > 0);
    assert.ok(lastTick(await server.consoleOutput()) > 0);
  });

  it("serves metrics about a node's guests", async () => {
    const guest = await (await Server.boot(node2)).guest();
    const { status } = await exporter.ready(node2);

    const metrics = await control.sh(`curl --silent --fail http://${status?.podIP}:9177/metrics`);

    assert.match(metrics, /^libvirt_up 1$/m);
    assert.ok(metrics.includes(guest.name));
  });

  it("adds a hypervisor when one more node is labelled, with nothing left for pulumi to do", async () => {
    assert.equal((await enlist(node3)).state, "up");
    assert.deepEqual((await (await labStack()).preview()).changes, []);
  });
});
