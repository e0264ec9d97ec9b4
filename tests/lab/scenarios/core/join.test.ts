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

  describe("when one more node is labelled", () => {
    before(() => enlist(node3));

    it("adds a hypervisor, which pulls its images, with nothing left for pulumi to do", async () => {
      assert.equal((await hypervisor(node3)).state, "up");
      assert.deepEqual((await (await labStack()).preview()).changes, []);
    });

    it("has nova hear of a guest's end at once, from the host's first start on", async () => {
      const server = await Server.boot(node3);

      await (await server.guest()).virsh("destroy");

      // Without libvirt's events, nova would find out in its next check of all guests, ten minutes later.
      await waitFor("nova to notice", async () => (await server.details()).status === "SHUTOFF", 90);
    });
  });
});
