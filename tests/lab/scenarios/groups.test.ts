import assert from "node:assert/strict";
import { waitFor } from "../../support/wait";
import {
  computectl,
  discharge,
  enlist,
  ensureDeployed,
  hypervisor,
  kubectl,
  lastTick,
  node1,
  node2,
  node3,
  nova,
  schedulable,
  Server,
} from "../drivers";
import { createGroup, deleteGroups } from "../drivers/server-groups";

const outOfService = "node.kubernetes.io/out-of-service";

async function run(...words: string[]) {
  const { code, stdout, stderr } = await computectl([...words, "--stack=lab", "--json"]);
  assert.ok(stdout, stderr);
  const json = JSON.parse(stdout);
  const { guests = [] } = json.nodes?.[0] ?? json;
  return { code, text: stderr + stdout, guests: Object.fromEntries(guests.map((one) => [one.name, one])) };
}

describe("a host with server groups", () => {
  let servers: Record<string, Server>;

  /** node2 gets an affinity group of two, one of one, and a server whose anti-affinity group is on node1 too. */
  async function populate() {
    await Server.deleteAll();
    await Promise.all([schedulable(node1), schedulable(node2)]);
    const [pair, single, spread] = [
      await createGroup("pair", "affinity"),
      await createGroup("single", "affinity"),
      await createGroup("spread", "anti-affinity"),
    ];
    const members = { app: pair, cache: pair, alone: single, here: spread, there: spread };
    const booted = Object.entries(members).map(async ([name, id]) => {
      return [name, await Server.create((name === "there" ? node1 : node2).fqdn, "tiny", { name }, id)];
    });
    servers = Object.fromEntries(await Promise.all(booted));
  }

  async function assertKeptTheirRules(text: string) {
    for (const server of Object.values(servers)) {
      assert.equal((await server.details()).status, "ACTIVE", text);
      assert.notEqual(await server.node(), node2, text);
    }
    assert.equal(await servers.app.node(), await servers.cache.node());
    assert.deepEqual([await servers.here.node(), await servers.there.node()], [node3, node1]);
  }

  before(async () => {
    await ensureDeployed();
    await populate();
  });

  after(async () => {
    if (!node2.running) await node2.boot();
    await kubectl(["taint", "node", "node2", `${outOfService}-`]).catch(() => undefined);
    await nova.send("PUT", `/os-services/${(await hypervisor(node2)).service.id}`, { status: "enabled" });
    await schedulable(node2);
    await Server.deleteAll();
    await deleteGroups();
    await discharge(node3);
  });

  it("is told beforehand that an anti-affinity member has no free host", async () => {
    const { code, text, guests } = await run("drain", "node2", "--dry-run");

    assert.equal(code, 1, text);
    assert.match(guests.here.why, /has a member of the anti-affinity group spread/, text);
    assert.deepEqual([guests.app.to, guests.cache.to, guests.alone.to], Array(3).fill(node1.fqdn), text);
  });

  it("is drained, and no guest restarts", async () => {
    await enlist(node3);
    const ticks = () => Promise.all(Object.values(servers).map(async (one) => lastTick(await one.consoleOutput())));
    const before = await ticks();

    const { code, text } = await run("drain", "node2");

    assert.equal(code, 0, text);
    await assertKeptTheirRules(text);
    await waitFor("each guest to tick", async () => (await ticks()).every(Boolean));
    for (const [index, now] of (await ticks()).entries())
      assert.ok(now > before[index], "a guest started again from zero");
    assert.equal((await run("resume", "node2")).code, 0);
  });

  it("is evacuated", async () => {
    await populate();
    await node2.cutPower();
    await kubectl(["wait", "--for=condition=Ready=Unknown", "--timeout=3m", "node/node2"]);
    await kubectl(["taint", "node", "node2", `${outOfService}=nodeshutdown:NoExecute`]);
    await waitFor("nova to miss the host", async () => (await hypervisor(node2)).state === "down", 240);

    const { code, text } = await run("evacuate", "node2");

    assert.equal(code, 0, text);
    await assertKeptTheirRules(text);
  });

  it("takes the affinity group back when it has returned", async () => {
    await node2.boot();
    await kubectl(["taint", "node", "node2", `${outOfService}-`]);
    assert.equal((await run("resume", "node2")).code, 0);
    const { name } = await servers.app.node();

    const { text, guests } = await run("drain", name, "--to", "node2");

    assert.equal((await run("resume", name)).code, 0);
    assert.deepEqual([guests.app.outcome, guests.cache.outcome], ["moved", "moved"], text);
    assert.deepEqual([await servers.app.node(), await servers.cache.node()], [node2, node2]);
  });
});
