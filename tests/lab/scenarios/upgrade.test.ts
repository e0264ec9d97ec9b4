import assert from "node:assert/strict";
import { waitFor } from "../../support/wait";
import { checkoutOf } from "../build/releases";
import {
  cephUuid,
  computectl,
  connectCloud,
  createPort,
  diagnoses,
  guestImages,
  healthyFleet,
  images,
  node1,
  node2,
  schedulable,
  Server,
  up,
  useProgram,
  virsh,
  Volume,
  wipe,
} from "../drivers";
import { doctor } from "../drivers/computectl";
import { replaceGuard } from "../drivers/guard";
import type { Report } from "../drivers/linux-guest";
import { assertSafeCipher, migrationStream } from "../drivers/migration-stream";
import { endedBy } from "../drivers/turnover";

const older = { images: { libvirt: images.olderLibvirt } };

/** The kernel still serves a deleted file that a process has opened before, until memory is short or a remount. */
function forgetDeletedFiles(pid: string) {
  const remountRoot = `import ctypes, os
libc, MS_REMOUNT = ctypes.CDLL(None), 32
assert libc.setns(os.open("/proc/${pid}/ns/mnt", os.O_RDONLY), 0) == 0
assert libc.mount(None, b"/", None, MS_REMOUNT, None) == 0`;
  return node1.run(["python3", "-c", remountRoot]);
}

// Each step goes on from the one before it.
describe("Linux guests that release 0.1.0 started, on libvirt 9.0", () => {
  /** It has a local disk and stays on node1, so its QEMU is the first one throughout and has never spoken to Ceph. */
  let resident: Server;
  /** It boots from a volume, and migrates. */
  let traveller: Server;
  const reports = new Map<Server, Report>();
  let uuid: string;

  const local = { nova: { disks: { type: "local", ceph: undefined } } };

  async function assertUndisturbed() {
    for (const [server, report] of reports) reports.set(server, await server.console.assertUndisturbed(report));
  }

  /** Runs `work`, during which neither guest may lose a ping or a write. */
  async function unnoticed(work: () => Promise<unknown>) {
    const count = await (await traveller.shell()).ping(await resident.address());
    await work();
    assert.equal((await count()).lost, 0);
    await assertUndisturbed();
  }

  before(async () => {
    const [release] = await Promise.all([checkoutOf("0.1.0"), wipe()]);
    await useProgram(release);
    await up({ ...older, ...local, rollout: { settleSeconds: undefined } });
    await connectCloud();
    uuid = await cephUuid();
    const root = { source_type: "image", destination_type: "volume", volume_size: 1, boot_index: 0 };
    const fromVolume = { imageRef: "", block_device_mapping_v2: [{ ...root, uuid: guestImages.linux.id }] };
    [resident, traveller] = await Promise.all([Server.bootLinux(node1), Server.bootLinux(node2, fromVolume)]);
    for (const server of [resident, traveller]) reports.set(server, await server.console.booted());
  });

  after(async () => {
    await useProgram();
    await Server.deleteAll();
    await Volume.deleteAll();
    await wipe();
  });

  it("run on while the stack and one node are upgraded, with nothing replaced", async () => {
    await useProgram();

    await unnoticed(async () => {
      const { changes } = await up({ ...older, ...local, rollout: { manual: true } });
      assert.deepEqual(
        changes.filter(({ op }) => op !== "update" && op !== "create"),
        [],
      );
      const ended = await endedBy(() => computectl(["roll", "--stack=lab", "--node=node1"]));
      assert.ok(ended.includes("libvirt@node1") && !ended.includes("libvirt@node2"), String(ended));
    });

    assert.equal(await cephUuid(), uuid);
    const { next } = await diagnoses("other-release", node2, /roll it first/);
    assert.equal(next, "computectl roll --node node2 --stack lab");
  });

  it("migrate from a node of release 0.1.0 under the safe cipher, and back to it", async () => {
    await assertSafeCipher(await migrationStream(node2.address, node1.address, () => traveller.liveMigrate(node1)));
    await traveller.liveMigrate(node2);

    assert.equal(await traveller.node(), node2);
    await assertUndisturbed();
  });

  it("run on while libvirt 11 takes the place of 9.0", async () => {
    assert.match(await virsh(node1, ["version", "--daemon"]), /daemon: 9\.0\./);

    await unnoticed(() => up(local));

    for (const node of [node1, node2]) assert.match(await virsh(node, ["version", "--daemon"]), /daemon: 11\./);
  });

  it("take a port and a first Ceph volume when the image that started them is gone", async () => {
    // That pod would keep the old image until the node's next drain.
    await replaceGuard(node1);
    await node1.removeImage(images.olderLibvirt);
    const qemus = "find /var/lib/containerd/*overlayfs/snapshots -path '*/usr/bin/qemu-system-x86_64' | wc -l";
    await waitFor("the old image's files to go", async () => (await node1.sh(qemus)) === "1", 120);
    await forgetDeletedFiles(await node1.sh(`cat /run/libvirt/qemu/${await resident.domain()}.pid`));
    const [port, volume] = await Promise.all([createPort(), Volume.create(), schedulable(node1)]);

    await resident.attachPort(port);
    await resident.attachVolume(volume);

    await assertUndisturbed();
  });

  it("are a notice of the doctor for their old QEMU and its user, until its command has moved them", async () => {
    for (const server of [resident, traveller]) {
      const [node, domain] = [await server.node(), await server.domain()];
      await waitFor("the doctor to name the guest", async () => {
        const naming = (await doctor()).problems.filter(
          (one) => one.node === node.name && one.evidence.includes(domain),
        );
        assert.deepEqual(naming.map(({ cause }) => cause).sort(), ["old-qemu", "qemu-user"]);
        assert.ok(naming.every(({ notice, next }) => notice && next.includes("roll --drain --behind")));
        return true;
      });
    }

    const { code, stdout, stderr } = await computectl(["roll", "--drain", "--behind", "--stack=lab"]);

    assert.equal(code, 0, stderr + stdout);
    await healthyFleet();
    await assertUndisturbed();
  });
});
