import assert from "node:assert/strict";
import { EventEmitter, once } from "node:events";
import { readFile, rm } from "node:fs/promises";
import { join } from "node:path";
import {
  assertUnnoticed,
  computectl,
  discharge,
  enlist,
  ensureDeployed,
  type Failure,
  hypervisor,
  kubectl,
  labStack,
  list,
  type Node,
  node1,
  node2,
  node3,
  nodes,
  nova,
  Server,
  setCpuRatio,
  underLoad,
} from "../drivers";
import type { Report } from "../drivers/linux-guest";
import { askForReboot, whileServingReboots } from "../drivers/power-switch";
import { createGroup, deleteGroups } from "../drivers/server-groups";

const roll = ["roll", "--drain", "--stack=lab"];
const names = nodes.map(({ name }) => name);

/** nova refuses requests for a server that moves. It takes a deletion, but may show ERROR before the server is gone. */
const metAMove = ({ operation, fault: { kind, reason } }: Failure) =>
  kind === "refused"
    ? /while it is in (task_state (migrating|resize_)|vm_state resized)/.test(reason)
    : kind === "ERROR" && operation === "delete" && /could not be found/.test(reason);

async function outOfService() {
  const cordoned = (await list<{ metadata; spec }>("nodes")).filter(({ spec }) => spec.unschedulable);
  const hosts = await Promise.all(nodes.map(hypervisor));
  return {
    cordoned: cordoned.map(({ metadata }) => metadata.name),
    disabled: names.filter((_, index) => hosts[index].status === "disabled"),
  };
}

// Each step goes on from the one before it.
describe("computectl roll --drain --exec", () => {
  const reports = new Map<Server, Report>();
  let pair: Server[], spread: Server[], stopped: Server;
  let lastRun: Report;
  let failedOn: string;

  async function assertGuestsAreWell() {
    for (const [server, report] of reports) reports.set(server, await server.console.assertUndisturbed(report));
    assert.equal(await pair[0].node(), await pair[1].node());
    assert.notEqual(await spread[0].node(), await spread[1].node());
    await stopped.settle("SHUTOFF");
  }

  before(async () => {
    await ensureDeployed();
    await enlist(node3);
    // So that one host could hold every guest, and the fleet has one to spare.
    await Promise.all(nodes.map((node) => setCpuRatio(node, 16)));
    const [together, apart] = [await createGroup("pair", "affinity"), await createGroup("spread", "anti-affinity")];
    [pair, spread, stopped] = await Promise.all([
      Promise.all([node3, node3].map((node) => Server.bootLinux(node, {}, together))),
      Promise.all([node1, node2].map((node) => Server.bootLinux(node, {}, apart))),
      Server.bootLinux(node1),
    ]);
    for (const server of [...pair, ...spread]) reports.set(server, await server.console.booted());
    lastRun = await stopped.console.booted();
    await stopped.act({ "os-stop": null });
    await stopped.settle("SHUTOFF");
  });

  after(async () => {
    await Server.deleteAll();
    await deleteGroups();
    await kubectl(["uncordon", ...names]);
    await kubectl(["annotate", "node", ...names, "openstack-compute/job-"]);
    for (const node of nodes) {
      await nova.send("PUT", `/os-services/${(await hypervisor(node)).service.id}`, { status: "enabled" });
    }
    await Promise.all(nodes.map((node) => setCpuRatio(node)));
    await discharge(node3);
  });

  it("reboots each host once, under tenants, though it is killed while the second goes down", async function () {
    this.timeout("40m");
    const night = [...roll, "--job=firmware", `--exec=${askForReboot}`];
    const power = new EventEmitter();
    const rebooted: string[] = [];

    async function reboot(node: Node) {
      if (rebooted.push(node.name) === 2) power.emit("second");
      const [guests, state] = await Promise.all([
        node.attempt(["pgrep", "--list-full", "^qemu-system"]),
        outOfService(),
      ]);
      await node.reboot();
      assert.equal(guests.stdout, "", `${node.name} had guests`);
      // The budget is three, but with two hosts out the fleet could lose no other.
      assert.deepEqual(state, { cordoned: [node.name], disabled: [node.name] });
    }

    const outcome = await whileServingReboots(reboot, () =>
      underLoad({ seed: 29 }, async () => {
        const killed = await computectl(night, once(power, "second"));
        assert.equal(killed.code, null, killed.stderr + killed.stdout);
        const { code, stdout, stderr } = await computectl(night);
        assert.equal(code, 0, stderr + stdout);
      }),
    );

    assert.deepEqual(rebooted.sort(), names);
    assert.deepEqual(await outOfService(), { cordoned: [], disabled: [] });
    await assertGuestsAreWell();
    assertUnnoticed(outcome, metAMove);
  });

  it("stops at the first host whose command fails, and keeps that out of service", async () => {
    const ran = join((await labStack()).directory, "failed-on");
    const failing = `echo "$NODE_NAME" >>'${ran}'; echo no such firmware; exit 3`;
    await rm(ran, { force: true });

    const { code, stdout, stderr } = await computectl([...roll, "--job=bad-firmware", `--exec=${failing}`]);

    assert.equal(code, 1, stderr + stdout);
    failedOn = (await readFile(ran, "utf8")).trim();
    assert.deepEqual(await outOfService(), { cordoned: [failedOn], disabled: [failedOn] });
    assert.match(await readFile(join(ran, "../computectl-logs", `${failedOn}.log`), "utf8"), /no such firmware/);
  });

  it("gives that host back, after a check with a server", async () => {
    const check = ["--image=ticker", "--flavor=tiny", "--network=guests"];

    const { code, stdout, stderr } = await computectl([...roll, `--node=${failedOn}`, ...check]);

    assert.equal(code, 0, stderr + stdout);
    assert.deepEqual(await outOfService(), { cordoned: [], disabled: [] });
  });

  it("has restarted no guest and lost no write", async () => {
    await assertGuestsAreWell();
    await stopped.act({ "os-start": null });
    assert.ok((await stopped.console.booted(lastRun)).disks[0].found >= lastRun.disks[0].count);
  });
});
