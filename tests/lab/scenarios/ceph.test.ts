import assert from "node:assert/strict";
import {
  cephKeySecret,
  cephUuid,
  changeCephKey,
  diagnoses,
  ensureDeployed,
  healthyFleet,
  isReady,
  kubectl,
  libvirt,
  node1,
  node2,
  novaCompute,
  readSecret,
  rotateCephKey,
  schedulable,
  Server,
  services,
  setSecret,
  virsh,
} from "../drivers";
import { waitFor } from "../../support/wait";

describe("a Ceph key", () => {
  let key: string;

  before(async () => {
    await ensureDeployed();
    key = await readSecret(cephKeySecret, "key");
  });

  afterEach(async () => {
    await setSecret(cephKeySecret, { key });
    for (const node of [node1, node2]) await schedulable(node);
    await Server.deleteAll();
  });

  it("that is rotated reaches running pods under the same UUID, and shows in no log or process list", async () => {
    const uuid = await cephUuid();
    const pods = [await libvirt.podName(node1), await novaCompute.podName(node1)];
    const oldKey = key;

    key = await rotateCephKey();
    const held = () => libvirt.exec(node1, ["cat", `/etc/libvirt/secrets/${uuid}.base64`]);
    await waitFor("libvirt to hold the new key", async () => (await held()) === key);
    const heldByNova = () => novaCompute.exec(node1, ["cat", "/run/nova/ceph-volumes.key"]);
    await waitFor("nova to hold the new key", async () => (await heldByNova()) === key);
    await (await Server.boot(node1)).guest();

    assert.match(await virsh(node1, ["secret-list"]), new RegExp(`^${uuid} +ceph volumes$`));
    assert.deepEqual([await libvirt.podName(node1), await novaCompute.podName(node1)], pods);
    const visible = await node1.sh("ps -eww -o args e; find /var/log -type f -exec cat {} +");
    assert.match(visible, /libvirt has the new key of ceph.volumes/);
    assert.ok(!visible.includes(oldKey) && !visible.includes(key), "a key is in a log or a process list");
  });

  it("that is changed under a guest has the doctor name the guest, until it migrates", async () => {
    const server = await Server.boot(node1);
    key = await rotateCephKey();

    const named = new RegExp(`^1 of 1 guests: ${await server.domain()} \\(ceph.volumes\\)$`);
    await diagnoses("revoked-ceph-key", node1, named, 180);
    await waitFor("node2 to have the key", async () =>
      (await node2.sh("cat /run/libvirt/openstack-compute/ceph-volumes.key")).includes(key),
    );
    await server.liveMigrate(node2);
    await healthyFleet();
  });

  it("that Ceph refuses replaces the one that works in no pod, old or new, and the doctor names it", async () => {
    await setSecret(cephKeySecret, { key: await services.sh("ceph-authtool --gen-print-key") });
    for (const node of [node1, node2]) await diagnoses("ceph-key", node, /keeps its previous key.*Ceph refuses/);

    await libvirt.replace(node2);
    await novaCompute.replace(node2);

    for (const node of [node1, node2]) await (await Server.boot(node)).guest();
  });

  it("that Ceph no longer accepts makes nova unready, and leaves libvirt ready", async () => {
    key = await changeCephKey();

    await novaCompute.until(node1, "to be unready", (pod) => !isReady(pod));
    await diagnoses("unready", node1, /Ceph refuses ceph.volumes.key/, 150);
    assert.ok(isReady(await libvirt.pod(node1)));
  });

  const complaint = /ceph\.volumes\.key is missing or empty.*cinder-volume-rbd-keyring/;

  it("that is emptied makes the pod unready, and is named", async () => {
    await setSecret(cephKeySecret, { key: "" });

    await libvirt.until(node2, "to be unready", (pod) => !isReady(pod));
    await libvirt.describes(node2, complaint);
    await diagnoses("unready", node2, complaint);
  });

  it("that is missing keeps a new pod unready, and is named", async () => {
    await kubectl(["delete", "secret", cephKeySecret]);
    await libvirt.delete(node2);

    await libvirt.describes(node2, complaint);
    assert.equal(isReady(await libvirt.pod(node2)), false);
  });
});
