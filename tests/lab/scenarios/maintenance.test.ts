import assert from "node:assert/strict";
import { waitFor } from "../../support/wait";
import {
  computectl,
  ensureDeployed,
  type Guest,
  hypervisor,
  kubectl,
  node1,
  node2,
  nova,
  schedulable,
  Server,
  up,
} from "../drivers";
import type { Report } from "../drivers/linux-guest";
import { follow } from "../drivers/runbook";
import { bootForTenant, deleteAsTenant, ensureTenant } from "../drivers/tenant";

const kernelUpdate = "A reboot by hand";
const drain = ["drain", "node2", "--stack=lab", "--reason=new kernel"];

const kubectlDrain = () => kubectl(["drain", "node2", "--ignore-daemonsets", "--timeout=8s"]);
const waits = /run-computectl-drain-node2.* disruption budget/;

async function asJson(words: string[]) {
  const { code, stdout, stderr } = await computectl([...words, "--json"]);
  assert.ok(stdout, stderr);
  return { code, text: stdout, ...JSON.parse(stdout) };
}

const byName = (guests, field: string) => Object.fromEntries(guests.map((guest) => [guest.name, guest[field]]));

describe("a host's maintenance, under another project's servers", () => {
  let project: string;
  let running: Server, paused: Server, stopped: Server, tpm: Server;
  let tpmGuest: Guest;
  let earlier: Report[];

  before(async () => {
    await ensureDeployed({ nova: { vtpm: true } });
    project = await ensureTenant();
    const [{ service }] = await Promise.all([schedulable(node2), schedulable(node1)]);
    const linux = ["running", "paused", "stopped"].map((name) => bootForTenant(name, service.host, "linux"));
    [tpm, running, paused, stopped] = await Promise.all([bootForTenant("tpm", service.host, "tpm"), ...linux]);
    tpmGuest = await tpm.guest();
    earlier = await Promise.all([running, paused, stopped].map((server) => server.console.booted()));
    await Promise.all([paused.act({ pause: null }), stopped.act({ "os-stop": null })]);
    await Promise.all([paused.settle("PAUSED"), stopped.settle("SHUTOFF")]);
  });

  after(async () => {
    await kubectl(["uncordon", "node2"]);
    await nova.send("PUT", `/os-services/${(await hypervisor(node2)).service.id}`, { status: "enabled" });
    await Server.deleteAll();
    await up({ allowChangeFrom: { "nova.vtpm": "true" } });
  });

  it("starts with a list of the guests, and of how each can move", async () => {
    const { code, text, guests } = await asJson(["guests", "--stack=lab"]);

    assert.equal(code, 0, text);
    assert.deepEqual(byName(guests, "move"), { running: "live", paused: "live", stopped: "cold", tpm: "none" });
    assert.match(byName(guests, "why").tpm, /cannot read the key of its vTPM .* answers 403/);
    assert.match(byName(guests, "qemu").running, /^\d+\.\d+\.\d+$/);
    assert.ok(guests.every((guest) => guest.project === project && guest.node === "node2"));
  });

  it("goes on after a kill, and names the vTPM guest, which it leaves running", async () => {
    const killed = await computectl(drain, /server \S+ is moving cold/);
    assert.equal(killed.code, null, killed.stderr + killed.stdout);

    const { code, text, room, nodes } = await asJson([...drain, "--allow-reboot"]);

    assert.deepEqual([code, room.enough, nodes[0]?.empty], [1, true, false], text);
    assert.equal(byName(nodes[0].guests, "outcome").tpm, "stays", text);
    await assert.rejects(kubectlDrain(), waits);
    await tpmGuest.assertUndisturbed();
    for (const [server, status] of [
      [running, "ACTIVE"],
      [paused, "PAUSED"],
      [stopped, "SHUTOFF"],
    ] as const) {
      assert.deepEqual([(await server.details()).status, (await server.node()).name], [status, "node1"], text);
    }
  });

  it("succeeds once the owner has removed that guest", async () => {
    await deleteAsTenant(tpm);
    await waitFor("the server to go", async () => (await Server.all()).length === 3);
    assert.match(await follow(["maintenance.md", kernelUpdate, 0], "node2"), /node2 is empty.*node2 drained/s);
    assert.equal(await node2.sh("find /etc/libvirt/qemu /run/libvirt/qemu -maxdepth 1 -name '*.xml'"), "");
  });

  it("keeps the host disabled through a reboot, until it is resumed", async () => {
    await node2.reboot();
    assert.equal((await hypervisor(node2)).status, "disabled");

    await follow(["maintenance.md", kernelUpdate, 1], "node2");

    // With no wait of ours: the command's word must be enough.
    await Server.create(node2.fqdn);
    await assert.rejects(kubectlDrain(), waits);
  });

  it("has restarted no guest, and lost no write", async () => {
    await Promise.all([paused.act({ unpause: null }), stopped.act({ "os-start": null })]);
    await running.console.assertUndisturbed(earlier[0]);
    await paused.console.assertUndisturbed(earlier[1]);
    const { disks } = await stopped.console.booted(earlier[2]);
    assert.ok(disks[0].found >= earlier[2].disks[0].count);
  });
});
