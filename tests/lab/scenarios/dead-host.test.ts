import assert from "node:assert/strict";
import { computectl, cutOff, ensureDeployed, hypervisor, kubectl, node1, node2, schedulable, Server } from "../drivers";
import { bmcOf, bmcSettings, connectBmcs } from "../drivers/bmcs";
import type { Report } from "../drivers/linux-guest";
import { missedByKubernetes, missedByNova, outOfService, restoreFleet, taintsOf } from "../drivers/outages";
import { follow } from "../drivers/runbook";
import { bootForTenant, ensureTenant } from "../drivers/tenant";
import { sampleWriters } from "../drivers/writers";

const taint = (effect: string) => kubectl(["taint", "node", "node2", `${outOfService}=nodeshutdown:${effect}`]);
const untaint = () => kubectl(["taint", "node", "node2", `${outOfService}-`]);
const resume = () => computectl(["resume", "node2", "--stack=lab"]);

async function evacuate(...flags: string[]) {
  const { code, stdout, stderr } = await computectl(["evacuate", "node2", "--stack=lab", "--json", ...flags]);
  assert.ok(stdout, stderr);
  return { code, text: stdout + stderr, ...JSON.parse(stdout) };
}

async function assertRefused(why: RegExp, ...flags: string[]): Promise<void> {
  const { code, text, refusal = "" } = await evacuate(...flags);
  assert.equal(code, 1, text);
  assert.match(refusal, why, text);
  assert.equal((await hypervisor(node2)).status, "enabled");
  assert.deepEqual(await bmcOf(node2).powerCommands(), []);
}

describe("a host that dies, and returns", () => {
  let running: Server, stopped: Server;
  let last: Report;

  before(async () => {
    await connectBmcs();
    await ensureDeployed({ bmc: bmcSettings("ipmi") });
    await ensureTenant();
    const [{ service }] = await Promise.all([schedulable(node2), schedulable(node1)]);
    [running, stopped] = await Promise.all([
      bootForTenant("running", service.host, "linux"),
      Server.create(service.host),
    ]);
    await stopped.act({ "os-stop": null });
    await stopped.settle("SHUTOFF");
    last = await running.console.booted();
  });

  after(restoreFleet);

  it("is not fenced while it is healthy", () => assertRefused(/still reports/, "--fence"));

  it("is not evacuated while it is healthy, or only cut off from the API server, even with the taint", async () => {
    await taint("NoSchedule");
    await assertRefused(/it is ready/);

    await cutOff(node2, "Kubernetes");
    await missedByKubernetes(node2);
    await assertRefused(/nova lists .* as up/);
    await assertRefused(/nova-compute still reports/, "--fence");
    last = await running.console.assertUndisturbed(last);
  });

  it("is not evacuated while it still writes to Ceph, though nova has lost it too", async () => {
    await cutOff(node2, "RabbitMQ");
    await missedByNova(node2);
    await Promise.all([
      assertRefused(/still has a disk of server running open in Ceph/),
      assertRefused(/open in Ceph/, "--fence"),
    ]);
    last = await running.console.assertUndisturbed(last);
  });

  it("is not evacuated without the taint, though its power is cut", async () => {
    await untaint();
    await node2.cutPower();
    last = await running.console.booted();
    await assertRefused(/kubectl taint node node2/);
  });

  it("is evacuated with it, and no acknowledged write is lost", async () => {
    assert.match(await follow(["dead-hosts.md", "Without a BMC"], "node2"), /node2 is empty/);

    assert.deepEqual([(await running.details()).status, (await stopped.details()).status], ["ACTIVE", "SHUTOFF"]);
    const now = await running.console.booted(last);
    assert.notEqual((await running.node()).name, "node2");
    assert.ok(now.disks[0].found >= last.disks[0].count, JSON.stringify([last.disks, now.disks]));
    last = now;
  });

  it("starts none of its old guests when it returns, and is resumed", async () => {
    const starts = () => node2.sh("cat /var/log/libvirt/qemu/*.log | grep -c 'starting up libvirt'");
    await node2.boot();
    const before = await starts();
    assert.match((await resume()).stdout, /marked as switched off/);

    await untaint();
    await follow(["dead-hosts.md", "When the host returns"], "node2");

    assert.equal(await starts(), before);
    assert.equal(await node2.sh("find /etc/libvirt/qemu /run/libvirt/qemu -maxdepth 1 -name '*.xml'"), "");
    await running.console.assertUndisturbed(last);
    await Server.create(node2.fqdn);
  });

  it("takes an evacuated guest back", async () => {
    await running.liveMigrate(node2);

    assert.equal(await running.node(), node2);
    await running.console.assertUndisturbed(last);
  });

  it("is powered off and evacuated by one command when it hangs, and resumed by another", async () => {
    const endSampling = sampleWriters();
    try {
      await cutOff(node2, "everything");
      assert.match(await follow(["dead-hosts.md", "With a BMC"], "node2"), /node2 is switched off and empty/);

      assert.deepEqual(
        (await bmcOf(node2).powerCommands()).map(({ protocol, command }) => [protocol, command]),
        [["ipmi", "off"]],
      );
      const now = await running.console.booted(last);
      assert.ok(now.disks[0].found >= last.disks[0].count, JSON.stringify([last.disks, now.disks]));

      await node2.boot();
      await follow(["dead-hosts.md", "When the host returns"], "node2");
      assert.equal(await taintsOf(node2), "");
      await Server.boot(node2);
      await running.console.assertUndisturbed(now);
    } finally {
      await endSampling();
    }
  });
});
