// The steps are those of "Replacing a Ceph key" in docs/operations.md.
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
  labStack,
  node1,
  node2,
  nova,
  readSecret,
  rotateCephKey,
  schedulable,
  Server,
  services,
  setSecret,
  up,
  virsh,
  Volume,
  whileMigrating,
} from "../drivers";
import { waitFor } from "../../support/wait";

const nodes = [node1, node2];
const second = {
  user: "cinder-b",
  key: { secret: "cinder-b-key", key: "key" },
  conf: { configMap: "ceph-etc", key: "ceph.conf" },
};
const rollout = { nodesAtOnce: 1 };

/** The Ceph user of each of its disks. */
async function assertUsers(server: Server, expected: string[]): Promise<void> {
  const definition = await virsh(await server.node(), ["dumpxml", await server.domain()]);
  const users = definition.match(/(?<=<auth username=')[^']+/g);
  assert.deepEqual(users, expected, `its disks are not of ${expected.join()}:\n${definition}`);
}

/** The pools, or why Ceph refuses the key. */
async function signIn(user: string, key: string): Promise<string> {
  await services.write("/tmp/tried.key", key);
  return services.sh(`rados --id ${user} --keyring /dev/null --keyfile /tmp/tried.key lspools 2>&1 || true`);
}

async function bootWithVolume(server: Promise<Server>, volume: Promise<Volume>): Promise<Server> {
  const [booted, created] = await Promise.all([server, volume]);
  await booted.attachVolume(created);
  return booted;
}

/** nova leaves no fault on a server whose migration has failed. */
async function printErrors(): Promise<void> {
  const { migrations } = await nova.get<{ migrations: object[] }>("/os-migrations?limit=2");
  console.error("lab: the last migrations:", migrations);
  const tail = (pattern: string, files: string) => `grep -sE '${pattern}' ${files} | cut -c-400 | tail -25 || true`;
  console.error(await services.sh(tail(" ERROR ", "/var/log/lab/{nova-conductor,cinder-volume}*.log")));
  for (const node of nodes) {
    console.error(`lab: errors on ${node.name}:`);
    for (const files of ["pods/*-nova-*/*/*.log", "pods/*-libvirt-*/*/*.log", "libvirt/qemu/*.log"])
      console.error(await node.sh(tail(" ERROR | error ", `/var/log/${files}`)));
  }
}

/** The entry's UUID is protected. */
async function removeSecondEntry(): Promise<void> {
  const stack = await labStack();
  const { resources } = JSON.parse(await stack.export()).deployment;
  const uuid = resources.find(({ type, urn }) => type.endsWith(":RandomUuid") && urn.endsWith("/second"));
  if (!uuid) return;
  const { code, output } = await stack.pulumi(["state", "unprotect", "--yes", uuid.urn]);
  assert.equal(code, 0, output);
  await up({ allowChangeFrom: { "ceph.second.uuid": uuid.outputs.result } });
}

describe("the Ceph key, replaced while guests write and migrate,", () => {
  /** Each step goes on from the one before it. */
  let hasFailed = false;
  let oldKey: string;
  let travellers: Server[];
  /** It has a config drive, and stays where it is until the doctor has named it. */
  let resident: Server;
  /** nova remembers the first user for its volume. */
  let stopped: Server;
  /** libvirt remembers the first user with its memory. */
  let suspended: Server;

  before(async () => {
    await ensureDeployed();
    await connectCloud();
    oldKey = await readSecret(cephKeySecret, "key");
    travellers = await Promise.all([
      bootWithVolume(Server.bootLinux(node1), Volume.create()),
      bootWithVolume(Server.bootLinux(node2), Volume.create({ volume_type: "encrypted" })),
    ]);
    const { host } = (await schedulable(node1)).service;
    const volume = await Volume.create();
    [resident, stopped, suspended] = await Promise.all([
      Server.create(host, "tiny", { config_drive: true }),
      Server.boot(node2),
      Server.boot(node2),
    ]);
    await nova.post(`/servers/${stopped.id}/os-volume_attachments`, { volumeAttachment: { volumeId: volume.id } });
    await volume.settle("in-use");
    await Promise.all([stopped.act({ "os-stop": null }), suspended.act({ suspend: null })]);
    await Promise.all([stopped.settle("SHUTOFF"), suspended.settle("SUSPENDED")]);
  });

  beforeEach(() => assert.ok(!hasFailed, "an earlier step has failed"));

  afterEach(async function () {
    if (this.currentTest?.state !== "failed") return;
    hasFailed = true;
    await printErrors();
  });

  after(async () => {
    await Server.deleteAll();
    await Volume.deleteAll();
    await removeSecondEntry();
    await Promise.all([connectCloud(), kubectl(["delete", "secret", second.key.secret, "--ignore-not-found"])]);
  });

  it("gives each guest that migrates the second user, though Cinder still names the first", async () => {
    await setSecret(second.key.secret, { key: await changeCephKey(second.user) });
    await whileMigrating(travellers, nodes, async ({ lap }) => {
      await up({ rollout, ceph: { second } });
      await up({ rollout, ceph: { second, volumes: { replacedBy: "second" } } });
      await lap();
    });
    for (const server of travellers) await assertUsers(server, ["cinder-b", "cinder-b"]);
  });

  it("has the doctor and `guests` name the guest that is behind, until it migrates", async () => {
    // No guest migrates meanwhile, since the lab's one cinder-volume restarts.
    await connectCloud();

    const { notice, next } = await diagnoses(
      "old-ceph-key",
      node1,
      new RegExp(`^1 of \\d guests: ${await resident.domain()} \\(ceph.volumes\\)$`),
    );
    assert.deepEqual(notice, { guests: 1 });
    assert.match(next, /roll --drain --behind/);
    const { stdout, stderr } = await computectl(["guests", "--stack=lab"]);
    const named = stdout.match(/[\w-]+(?=\) holds the replaced key of ceph.volumes)/g);
    assert.deepEqual(named, [resident.id], stdout + stderr);

    await resident.liveMigrate(node2);
    await assertUsers(resident, ["cinder-b", "cinder-b"]);
    await healthyFleet();
    await waitFor("Ceph to have no session of the first user", async () => {
      const sessions = await services.sh("ceph tell 'mon.*' sessions 2>&1");
      assert.match(sessions, /client\.cinder-b/);
      assert.doesNotMatch(sessions, /client\.cinder(?!-)/);
      return true;
    });
  });

  it("is refused once the first user has a new one, and guests go on", async () => {
    assert.match(await signIn("cinder", oldKey), /^vms$/m);
    await whileMigrating(travellers, nodes, async ({ lap }) => {
      const key = await rotateCephKey();
      assert.match(await signIn("cinder", oldKey), /permission denied|not permitted|handle_auth_bad_method/i);
      await lap();
      for (const node of nodes) {
        const held = () => node.sh("cat /run/libvirt/openstack-compute/ceph-volumes.key");
        await waitFor(`${node.name} to have the new key`, async () => (await held()) === key);
      }
    });
    await resident.guest();
    await healthyFleet();
  });

  it("is not missed by servers that were stopped or suspended all the while", async () => {
    await Promise.all([stopped.act({ "os-start": null }), suspended.act({ resume: null })]);
    for (const server of [stopped, suspended]) {
      await server.settle("ACTIVE");
      await server.guest();
    }
    await assertUsers(stopped, ["cinder-b", "cinder-b"]);
    await assertUsers(suspended, ["cinder"]);
  });
});
