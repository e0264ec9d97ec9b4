import assert from "node:assert/strict";
import {
  cephKeySecret,
  changeCephKey,
  computectl,
  connectCloud,
  diagnoses,
  ensureDeployed,
  healthyFleet,
  kubectl,
  node1,
  node2,
  readSecret,
  restartMonitor,
  rotateCephKey,
  Server,
  services,
  setSecret,
  up,
  virsh,
  Volume,
  whileMigrating,
  wipe,
} from "../drivers";
import type { Report } from "../drivers/linux-guest";
import { waitFor } from "../../support/wait";

const nodes = [node1, node2];
const second = {
  user: "cinder-b",
  key: { secret: "cinder-b-key", key: "key" },
  conf: { configMap: "ceph-etc", key: "ceph.conf" },
};
const rollout = { nodesAtOnce: 1 };

/** The Ceph user of each of its disks. */
async function usersOf(server: Server): Promise<string[]> {
  const definition = await virsh(await server.node(), ["dumpxml", await server.domain()]);
  return definition.match(/(?<=<auth username=')[^']+/g) ?? [];
}

async function isAccepted(user: string, key: string): Promise<boolean> {
  await services.write("/tmp/tried.key", key);
  const said = await services.sh(
    `rados --id ${user} --keyring /dev/null --keyfile /tmp/tried.key lspools 2>&1 || true`,
  );
  assert.match(said, /^vms$|permission denied|not permitted|handle_auth_bad_method/im);
  return /^vms$/m.test(said);
}

describe("the Ceph key, replaced while guests write and migrate,", function () {
  this.timeout("60m");
  let travellers: Server[];
  /** It stays where it is until the doctor has named it. */
  let resident: Server;
  /** nova remembers the first user for its volume. */
  let stopped: Server;

  before(async () => {
    await ensureDeployed();
    await connectCloud();
    resident = await Server.boot(node1);
    travellers = [await Server.bootLinux(node1), await Server.bootLinux(node2)];
    stopped = await Server.bootLinux(node2);
    await travellers[0].attachVolume(await Volume.create());
    await travellers[1].attachVolume(await Volume.create({ volume_type: "encrypted" }));
    await stopped.attachVolume(await Volume.create());
    await stopped.act({ "os-stop": null });
    await stopped.settle("SHUTOFF");
  });

  after(async () => {
    await Server.deleteAll();
    await Volume.deleteAll();
    await wipe();
    await kubectl(["delete", "secret", second.key.secret, "--ignore-not-found"]);
    await ensureDeployed();
    await connectCloud();
  });

  it("fails no migration, names each guest that is behind, and is refused afterwards", async () => {
    const oldKey = await readSecret(cephKeySecret, "key");
    const reports = await Promise.all(travellers.map((server) => server.console.booted()));
    await setSecret(second.key.secret, { key: await changeCephKey(second.user) });

    await whileMigrating(travellers, nodes, async ({ lap }) => {
      await up({ rollout, ceph: { second } });
      await up({ rollout, ceph: { second, volumes: { replacedBy: "second" } } });
      // Cinder still names the first user.
      await lap();
    });
    for (const server of travellers) assert.deepEqual(await usersOf(server), ["cinder-b", "cinder-b"]);
    // Between two rounds, since the lab's one cinder-volume restarts.
    await connectCloud();

    const named = new RegExp(`^1 of \\d guests: ${await resident.domain()} \\(ceph.volumes\\)$`);
    await diagnoses("old-ceph-key", node1, named);
    const { guests } = JSON.parse((await computectl(["guests", "--stack=lab", "--json"])).stdout);
    const behind = guests.filter(({ oldCephKeys }) => oldCephKeys.volumes === "replaced").map(({ id }) => id);
    assert.deepEqual(behind, [resident.id]);
    await resident.liveMigrate(node2);
    await healthyFleet();
    await waitFor(
      "Ceph to have no session of the first user",
      async () => !(await services.sh("ceph tell mon.a sessions")).includes('"client.cinder"'),
    );
    assert.match(await services.sh("ceph tell mon.a sessions"), /"client.cinder-b"/);
    assert.ok(await isAccepted("cinder", oldKey));

    await whileMigrating(travellers, nodes, async ({ lap }) => {
      await rotateCephKey();
      await restartMonitor();
      await lap();
    });
    assert.equal(await isAccepted("cinder", oldKey), false);
    for (const [index, server] of travellers.entries()) await server.console.assertUndisturbed(reports[index]);
    await healthyFleet();
  });

  it("is not missed by a server that was stopped all the while", async () => {
    const { boot } = await stopped.console.booted();
    await stopped.act({ "os-start": null });
    await stopped.settle("ACTIVE");
    assert.deepEqual(await usersOf(stopped), ["cinder-b", "cinder-b"]);
    const isUp = (now: Report) => now.boot !== boot && now.disks.length === 2 && now;
    await stopped.console.assertUndisturbed(await stopped.console.until("the guest to have both disks again", isUp));
  });

  it("goes back to the first user, under its new key, with the command that the doctor gives", async () => {
    await up({ rollout, ceph: { second: { ...second, replacedBy: "volumes" } } });
    await connectCloud();
    for (const { name } of nodes) {
      const { code, stdout, stderr } = await computectl(["roll", "--stack=lab", "--drain", "--node", name]);
      assert.equal(code, 0, stdout + stderr);
    }
    await healthyFleet();
    for (const server of travellers) assert.deepEqual(await usersOf(server), ["cinder", "cinder"]);
  });
});
