import assert from "node:assert/strict";
import {
  cephUuid,
  destroy,
  discharge,
  enlist,
  diagnoses,
  ensureDeployed,
  Guest,
  images,
  lastTick,
  libvirt,
  list,
  node1,
  node3,
  nodes,
  novaCompute,
  restarts,
  schedulable,
  Server,
  services,
  up,
  virsh,
} from "../../drivers";
import { waitFor } from "../../../support/wait";

const onEveryNode = (action) => Promise.all(nodes.map(action));

describe("guests on cgroup v1, on v1 with systemd and on v2", () => {
  let servers: Server[];
  let guests: Guest[];

  const assertUndisturbed = () => Promise.all(guests.map((guest) => guest.assertUndisturbed()));

  /** nova has enabled each hypervisor again, and reads a console that has gone on since. */
  async function assertManagedByNova() {
    await onEveryNode(schedulable);
    for (const [index, server] of servers.entries()) {
      const ticks = await guests[index].ticks();
      assert.ok(ticks > 0 && lastTick(await server.consoleOutput()) >= ticks);
    }
  }

  before(async () => {
    await ensureDeployed();
    await Promise.all([enlist(node3), onEveryNode((node) => node.importImage("otherLibvirt"))]);
    servers = await onEveryNode((node) => Server.boot(node));
    guests = await Promise.all(servers.map((server) => server.guest()));
  });

  after(async () => {
    await Server.deleteAll();
    await discharge(node3);
  });

  it("outlive their libvirt pod", async () => {
    await onEveryNode((node) => libvirt.replace(node));
    await assertUndisturbed();
  });

  it("outlive a libvirtd that is killed", async () => {
    await onEveryNode(async (node) => {
      const before = restarts(await libvirt.ready(node));
      await node.signal("libvirtd", "KILL");
      await libvirt.until(node, "to restart", (pod) => restarts(pod) > before);
    });
    await assertUndisturbed();
  });

  it("outlive a restart of kubelet and containerd, and nova takes them up again", async () => {
    await onEveryNode((node) => node.restartRuntime());
    await assertUndisturbed();
    await assertManagedByNova();
  });

  it("outlive a change of libvirt's config, which restarts no nova-compute", async () => {
    const novaPods = await onEveryNode((node) => novaCompute.podName(node));

    await up({ libvirt: { conf: { libvirtd: { max_workers: 37 } } } });

    for (const node of nodes) {
      assert.match(await libvirt.exec(node, ["virt-admin", "server-threadpool-info", "libvirtd"]), /maxWorkers *: 37/);
    }
    assert.deepEqual(await onEveryNode((node) => novaCompute.podName(node)), novaPods);
    await assertUndisturbed();
  });

  it("outlive a change of image", async () => {
    await up({ images: { libvirt: images.otherLibvirt } });

    await onEveryNode((node) => libvirt.exec(node, ["test", "-e", "/etc/other-image"]));
    await assertUndisturbed();
  });

  it("attach a first Ceph disk when the pod and the image that started them are gone", async () => {
    await ensureDeployed({ images: { libvirt: images.otherLibvirt } });
    const guest = await Guest.start(node1, "local");
    await services.sh("rbd create --size 8M volumes/first");
    try {
      await up();
      await onEveryNode((node) => node.removeImage("otherLibvirt"));
      const unpacked = "find /var/lib/containerd/*overlayfs/snapshots -maxdepth 4 -name other-image";
      await waitFor("the old image's files to go", async () => (await node1.sh(unpacked)) === "", 120);

      const disk = `<disk type="network">
        <driver type="raw"/>
        <source protocol="rbd" name="volumes/first"><host name="${services.address}"/></source>
        <auth username="cinder"><secret type="ceph" uuid="${await cephUuid()}"/></auth>
        <target dev="vdb"/>
      </disk>`;
      await guest.virsh("attach-device", ["/dev/stdin"], disk);

      assert.match(await guest.virsh("domblkinfo", ["vdb"]), /Capacity: +8388608/);
      await guest.assertUndisturbed();
    } finally {
      await guest.destroy();
      await services.sh("rbd remove volumes/first");
    }
  });

  it("run on while libvirtd refuses to start because it cannot leave the pod's cgroups", async () => {
    const cgroup = "/sys/fs/cgroup/pids/openstack-compute-libvirt";
    await node1.sh(`mount -t tmpfs -o ro tmpfs ${cgroup}`);
    try {
      await libvirt.delete(node1);
      await libvirt.describes(node1, /Message: +Cannot start: libvirtd cannot leave the pod's cgroups.*Read-only/);
      await diagnoses("cannot-start", node1, /cannot leave the pod's cgroups/);
      await assert.rejects(virsh(node1, ["list"]));
      await guests[0].assertRunning();
    } finally {
      await node1.sh(`umount ${cgroup}`);
    }
    await libvirt.ready(node1);
    await assertUndisturbed();
  });

  it("outlive `pulumi destroy`, and the next `up` manages them with the same UUID", async () => {
    const uuid = await cephUuid();

    await destroy();
    await onEveryNode((node) => Promise.all([libvirt.gone(node), novaCompute.gone(node)]));
    const ours = "--selector=app.kubernetes.io/part-of=openstack-compute";
    await waitFor("the DaemonSets to go", async () => (await list("daemonsets", ours)).length === 0);
    for (const guest of guests) await guest.assertRunning();
    await up();

    assert.equal(await cephUuid(), uuid);
    await assertUndisturbed();
    await assertManagedByNova();
  });

  it("start again after their node's reboot", async () => {
    await onEveryNode((node) => node.reboot());

    for (const server of servers) await waitFor(`server ${server.id} to run again`, () => server.guest(), 300);
    guests = await Promise.all(servers.map((server) => server.guest()));
    await assertManagedByNova();
  });
});
