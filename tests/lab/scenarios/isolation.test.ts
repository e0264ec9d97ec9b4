import assert from "node:assert/strict";
import { waitFor } from "../../support/wait";
import { checkoutOf } from "../build/releases";
import { issueClientCertificate } from "../cloud/client-certificate";
import { glance } from "../cloud/openstack-api";
import {
  computectl,
  connectCloud,
  connectToConsole,
  createPort,
  type Guest,
  healthyFleet,
  issueClientCertificates,
  libvirt,
  libvirtdAdmits,
  type Node,
  node1,
  node2,
  restarts,
  schedulable,
  Server,
  services,
  up,
  useProgram,
  Volume,
  wipe,
} from "../drivers";
import { doctor } from "../drivers/computectl";
import type { Report } from "../drivers/linux-guest";
import { Qemu } from "../drivers/qemu-user";

const [novasId, qemusId] = [42424, 64055];
// Local disks, whose files change their owner.
const settings = { nova: { disks: { type: "local", ceph: undefined }, vtpm: true } };

const userOf = async (server: Server) => (await Qemu.of(server)).ids.uid;

async function roll(node: Node) {
  const { code, stderr } = await computectl(["roll", "--stack=lab", `--node=${node.name}`]);
  assert.equal(code, 0, stderr);
  await schedulable(node);
}

async function takeSnapshot(server: Server) {
  const { image_id } = await server.act<{ image_id: string }>({ createImage: { name: "snapshot" } });
  const path = `/v2/images/${image_id}`;
  await waitFor("the snapshot", async () => (await glance.get<{ status: string }>(path)).status === "active", 240);
  await glance.send("DELETE", path);
  await server.settle("ACTIVE");
}

// Each step goes on from the one before it.
describe("guests that release 0.2.0 started as nova's user", () => {
  /** It stays on node1 with its first QEMU. */
  let resident: Server;
  let traveller: Server;
  let withTpm: Server;
  let tpmGuest: Guest;
  const reports = new Map<Server, Report>();

  async function assertUndisturbed() {
    for (const [server, report] of reports) reports.set(server, await server.console.assertUndisturbed(report));
  }

  async function assertServed(server: Server) {
    const [port, volume] = await Promise.all([createPort(), Volume.create()]);
    await server.attachPort(port);
    await server.attachVolume(volume);
    await takeSnapshot(server);
    const log = await server.consoleOutput();
    await waitFor("its console log to go on", async () => (await server.consoleOutput()) !== log);
    await assertUndisturbed();
  }

  before(async () => {
    const [release] = await Promise.all([checkoutOf("0.2.0"), wipe()]);
    await useProgram(release);
    await up(settings);
    await Promise.all([connectCloud(), issueClientCertificates()]);
    [resident, traveller, withTpm] = await Promise.all([
      Server.bootLinux(node1),
      Server.bootLinux(node1),
      Server.boot(node1, "tpm"),
    ]);
    await traveller.attachVolume(await Volume.create());
    for (const server of [resident, traveller]) reports.set(server, await server.console.booted());
    tpmGuest = await withTpm.guest();
    await services.write("/pki/of-0.2.0.pem", await node2.sh("cat /etc/pki/qemu/client-{cert,key}.pem"));
    await issueClientCertificate("libvirt-api", "same-root");
  });

  after(async () => {
    await useProgram();
    await Server.deleteAll();
    await Volume.deleteAll();
    await wipe();
  });

  it("outlive their node's upgrade with their TPM, and the doctor lists them", async () => {
    const swtpm = await node1.pidOf("swtpm");
    await useProgram();
    await up({ ...settings, rollout: { manual: true } });

    await roll(node1);

    await Promise.all([assertUndisturbed(), tpmGuest.assertUndisturbed()]);
    assert.equal(await node1.pidOf("swtpm"), swtpm);
    const found = (await doctor()).problems.filter(({ node }) => node === node1.name);
    assert.deepEqual(found.map(({ cause }) => cause).sort(), ["qemu-user", "shared-key"]);
    const evidence = found.map((one) => one.evidence).join();
    for (const server of [resident, traveller, withTpm]) assert.ok(evidence.includes(await server.domain()), evidence);
  });

  it("are counted by `status`, whose questions the other node's older pods answer too", async () => {
    const { code, stdout, stderr } = await computectl(["status", "--stack=lab"]);
    assert.equal(code, 0, stdout + stderr);
    assert.match(stdout, /2 ready, 1 outdated/);
    assert.doesNotMatch(stdout, /unknown/);
  });

  it("take a port, a volume and a snapshot, and keep their console log", async () => {
    await assertServed(resident);

    assert.equal(await userOf(resident), novasId);
  });

  it("load a renewed console certificate", async () => {
    const { serial } = await connectToConsole(tpmGuest, "libvirt-vnc");

    await node1.sh("rm /etc/pki/{qemu,libvirt-vnc}/current/record.json");

    const renewed = async () => (await connectToConsole(tpmGuest, "libvirt-vnc")).serial !== serial;
    await waitFor("the console's new certificate", renewed, 180);
    assert.equal((await connectToConsole(tpmGuest, "libvirt-vnc")).accepted, true);
  });

  it("migrate to a node of 0.2.0 and back, and change their user on the way", async () => {
    for (const [node, user] of [
      [node2, novasId],
      [node1, qemusId],
      [node2, novasId],
      [node1, qemusId],
    ] as const) {
      await traveller.liveMigrate(node);
      assert.deepEqual([await traveller.node(), await userOf(traveller)], [node, user]);
    }

    await assertServed(traveller);
  });

  it("leave libvirt's API open to the key of 0.2.0 until its last node is upgraded, and then need no restart", async () => {
    const [pod, libvirtd] = [await libvirt.ready(node1), await node1.pidOf("libvirtd")];
    assert.equal(await libvirtdAdmits(node1, "of-0.2.0"), true);

    await roll(node2);

    for (const node of [node1, node2]) {
      await waitFor(`${node.name} to shut the old key out`, async () => !(await libvirtdAdmits(node, "of-0.2.0")));
      assert.equal(await libvirtdAdmits(node, "same-root"), false);
      assert.equal(await libvirtdAdmits(node, "client-of-libvirt-api"), true);
    }
    const now = await libvirt.ready(node1);
    assert.deepEqual([now.metadata.uid, restarts(now)], [pod.metadata.uid, restarts(pod)]);
    assert.equal(await node1.pidOf("libvirtd"), libvirtd);
  });

  describe("once all nodes are upgraded, QEMU's user", () => {
    const rootOf = async (pattern: string) => `/proc/${await node1.run(["pgrep", "--oldest", "--full", pattern])}/root`;
    let qemu: Qemu;

    before(async () => {
      qemu = await Qemu.of(traveller);
    });

    it("is in no group but its own", () => {
      assert.deepEqual(qemu.ids, { uid: qemusId, gid: qemusId, groups: [qemusId] });
    });

    it("opens no socket, credential or key that root opens from the same place", async () => {
      const [nova, sshd, agent] = await Promise.all(
        ["/pod/run_nova.py", "sshd.*/ssh-keys/hostKey", "/pod/certificate_agent.py"].map(rootOf),
      );
      const credentials = (await node1.sh(`ls -d ${nova}/credentials/*`)).split("\n");
      const targets = [
        "connect /run/libvirt/libvirt-sock",
        "connect /run/libvirt/libvirt-admin-sock",
        "connect /run/libvirt/nova-compute/questions.sock",
        "connect /run/openvswitch/db.sock",
        ...credentials.map((file) => `read ${file}`),
        `read ${nova}/run/nova/node.conf`,
        `read ${nova}/ssh-keys/clientKey`,
        `read ${sshd}/ssh-keys/clientKey`,
        `read ${sshd}/ssh-keys/hostKey`,
        `read ${agent}/token/token`,
        `read /proc/${(await Qemu.of(resident)).pid}/root/etc/passwd`,
        "read /ceph-keys/volumes",
        "read /etc/libvirt/secrets",
        "read /etc/pki/libvirt/private/clientkey.pem",
        ...["/run/libvirt/qemu", "/var/lib/libvirt/qemu", "/var/lib/libvirt/qemu/save"].map((path) => `write ${path}`),
        ...["/etc/libvirt/qemu", "/var/lib/nova/instances"].map((path) => `write ${path}`),
      ];
      const each = (outcome: string) => Object.fromEntries(targets.map((target) => [target, outcome]));

      assert.deepEqual(await qemu.open(targets, "root"), each("opened"));
      assert.deepEqual(await qemu.open(targets), each("EACCES"));
      assert.deepEqual(await qemu.open(["write /older-nodes"]), { "write /older-nodes": "EROFS" });
    });

    it("opens no node's libvirtd with any key that it can read", async () => {
      const keys = await qemu.keys();
      assert.deepEqual(
        keys.map((key) => key.replace(/\/generation-\d+/, "")),
        ["/etc/pki/libvirt-vnc/key.pem", "/etc/pki/qemu/key.pem"],
      );

      for (const node of [node1, node2]) {
        const ofLibvirtd = await qemu.callLibvirtd(node, "/etc/pki/qemu/libvirtd/current/key.pem", "root");
        assert.match(ofLibvirtd, new RegExp(`^${node.name}`));
        for (const key of keys) {
          const answer = await qemu.callLibvirtd(node, key);
          assert.match(answer, /failed to connect[^]*(TLS|verification|certificate)/, `${key}: ${answer}`);
        }
      }
    });
  });

  // Mocha runs a suite's own tests before its inner suites.
  describe("at last they", () => {
    it("get QEMU's user when they move, live or by a cold move that takes the TPM along, and the doctor is content", async () => {
      const state = `/var/lib/libvirt/swtpm/${withTpm.id}/tpm2/tpm2-00.permall`;
      await node1.sh(`test -s ${state}`);

      await resident.liveMigrate(node2);
      for (const node of [node2, node1]) {
        await withTpm.act({ migrate: null });
        await withTpm.settle("VERIFY_RESIZE");
        await withTpm.act({ confirmResize: null });
        await waitFor("the move to be confirmed", async () => (await withTpm.details()).status === "ACTIVE");
        assert.equal(await withTpm.node(), node);
        await node.sh(`test -s ${state}`);
      }

      assert.deepEqual([await userOf(resident), await userOf(withTpm)], [qemusId, qemusId]);
      assert.equal((await connectToConsole(await withTpm.guest(), "libvirt-vnc")).accepted, true);
      await assertUndisturbed();
      await healthyFleet();
    });

    it("can still migrate when the isolation is switched off, and get nova's user back", async () => {
      await up({ ...settings, security: { qemuIsolation: false } });
      await Promise.all([node1, node2].map(schedulable));

      await resident.liveMigrate(node1);

      assert.deepEqual([await resident.node(), await userOf(resident)], [node1, novasId]);
      await assertUndisturbed();
    });
  });
});
