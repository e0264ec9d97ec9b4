import assert from "node:assert/strict";
import {
  capture,
  computectl,
  discharge,
  enlist,
  ensureDeployed,
  type Guest,
  healthyFleet,
  hypervisor,
  lastTick,
  migrationNetwork6,
  type Node,
  node1,
  node2,
  node3,
  nodes,
  nova,
  Server,
  up,
} from "../drivers";
import { endedBy, livePods } from "../drivers/turnover";

// This outdates libvirt and nova-compute. A node that has it receives its guests over IPv6.
const upgrade = { network: { migration: { cidr: migrationNetwork6 } }, rollout: { manual: true, nodesAtOnce: 1 } };
const drain = ["roll", "--stack=lab", "--drain"];

async function setService(node: Node, reason?: string) {
  const state = reason ? { status: "disabled", disabled_reason: reason } : { status: "enabled" };
  await nova.send("PUT", `/os-services/${(await hypervisor(node)).service.id}`, state);
}

/** For each node, why its service is disabled, or "enabled". */
async function serviceStates() {
  const { services } = await nova.get<{ services }>("/os-services?binary=nova-compute");
  const own = nodes.map(({ fqdn }) => services.find(({ host }) => host === fqdn));
  return own.map(({ status, disabled_reason }) => (status === "disabled" ? disabled_reason : status));
}

describe("computectl roll --drain", () => {
  let server: Server;
  let guest: Guest;

  before(async () => {
    await ensureDeployed();
    [server] = await Promise.all([Server.boot(node1), enlist(node3)]);
    guest = await server.guest();
    await Promise.all([up(upgrade), setService(node3, "a fan is broken")]);
  });

  after(async () => {
    await Server.deleteAll();
    await setService(node2);
    await discharge(node3);
  });

  it("says what it would do, and does none of it", async () => {
    const ended = await endedBy(async () => {
      const { stdout } = await computectl([...drain, "--dry-run"]);
      const steps = ["node2: drain", "node3: drain", "node1: drain 1 guest"].map(
        (work, index) => `Step ${index + 1}, node ${work}, restart libvirt, restart nova-compute\n`,
      );
      assert.equal(stdout, `${steps.join("")}3 of 3 nodes would be done, with about 1 migration.\n`);
    });
    assert.deepEqual(ended, []);
  });

  it("skips a node whose guests have nowhere to go, and leaves it as it was", async () => {
    await setService(node2, "full");

    const ended = await endedBy(async () => {
      const { code, stdout } = await computectl([...drain, "--node=node1"]);
      assert.equal(code, 1);
      assert.match(stdout, new RegExp(`server ${server.id} stays: no other host takes servers`));
      assert.match(stdout, /node node1: .*skipped: it has guests for which the other hosts have no room/);
    });

    assert.deepEqual(ended, []);
    assert.deepEqual(await serviceStates(), ["enabled", "full", "a fan is broken"]);
    await guest.assertUndisturbed();
    await setService(node2);
  });

  it("goes on after it was killed, upgrades every node, and stops no guest", async () => {
    const [before, ticks] = [await livePods(), await guest.ticks()];

    await computectl(drain, /node node2: .*compute-nova.* is not ready/);
    assert.match((await serviceStates())[1], /has not finished with node node2/);
    const packets = await capture(`dst host ${node2.secondAddress6} and tcp dst portrange 49152-49215`, async () => {
      await computectl(drain, /node node1: server \S+ is migrating/);
      assert.match((await serviceStates())[0], /has not finished with node node1/);
      const { code, stdout, stderr } = await computectl(drain);
      assert.equal(code, 0, stderr + stdout);
    });

    assert.ok((await packets("ip6")) > 0, "the guest did not move over IPv6");
    assert.deepEqual(await serviceStates(), ["enabled", "enabled", "a fan is broken"]);
    assert.equal((await server.guest()).node, node2);
    assert.ok(lastTick(await server.consoleOutput()) > ticks, "the guest started again from zero");
    const kept = [...(await livePods())].filter(
      ([name, { metadata }]) => before.get(name).metadata.uid === metadata.uid,
    );
    assert.deepEqual(
      kept.filter(([name]) => /^(libvirt|nova-compute)@/.test(name)),
      [],
    );
    await setService(node3);
    const daemons = (await healthyFleet()).nodes.flatMap((row) => Object.values(row.daemons));
    assert.ok(daemons.every(({ outdated }) => !outdated));
  });
});
