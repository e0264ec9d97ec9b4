import assert from "node:assert/strict";
import type { V1Pod } from "@kubernetes/client-node" with { "resolution-mode": "import" };
import type { Config } from "../../support/stack";
import { waitFor } from "../../support/wait";
import {
  ensureDeployed,
  type Guest,
  images,
  isHeld,
  isReady,
  libvirt,
  node1,
  node2,
  nova,
  Server,
  up,
} from "../drivers";
import { endedBy, livePods } from "../drivers/turnover";

// The product's own settling time, and a budget that would let a change reach every node at once.
const rollout = { nodesAtOnce: 3, settleSeconds: 60 };

function hasSettled({ status }: V1Pod): boolean {
  const ready = status?.conditions?.find((one) => one.type === "Ready" && one.status === "True");
  return Date.now() - Date.parse(String(ready?.lastTransitionTime)) > rollout.settleSeconds * 1000;
}

// Each change takes the place of the one before it, with no revert between them.
describe("a bad change", () => {
  let guest: Guest;
  let revert: Config = {};

  before(async () => {
    await ensureDeployed();
    guest = await (await Server.boot(node2)).guest();
    // A node with a pod that has not settled would go first.
    await waitFor("every pod to have settled", async () => [...(await livePods()).values()].every(hasSettled), 180);
  });

  after(async () => {
    await ensureDeployed(revert);
    await Server.deleteAll();
  });

  /** Gives the pods that were replaced. A stop at the timeout would say "after 240 s" in place of the cause. */
  async function assertStops(change: Config, cause: RegExp): Promise<string[]> {
    const ended = await endedBy(() =>
      assert.rejects(up({ ...change, rollout }), ({ message }) => {
        assert.match(message, /^pulumi exited with 1:/);
        assert.match(/The rollout stopped at node node1: .*/.exec(message)?.[0] ?? message, cause);
        assert.doesNotMatch(message, /stopped.*after \d+ s,/);
        return true;
      }),
    );
    assert.deepEqual(
      ended.filter((pod) => !pod.endsWith("@node1")),
      [],
    );
    await nova.send("DELETE", `/servers/${(await Server.boot(node2)).id}`);
    return ended;
  }

  it("stops with every daemon running: an image that does not exist", async () => {
    const ended = await assertStops({ images: { libvirt: `${images.libvirt}-missing` } }, /cannot pull \S+-missing/);
    assert.deepEqual(ended, []);
    assert.ok([...(await livePods()).values()].every(isReady));
  });

  it("stops at the first node: a libvirtd that dies soon after it is ready", async () => {
    const { metadata } = await libvirt.pod(node1);
    async function killTheNext() {
      await libvirt.until(node1, "to be replaced", (pod) => pod.metadata.uid !== metadata.uid && isReady(pod));
      await node1.run(["sleep", "10"]);
      await node1.signal("libvirtd", "KILL");
    }
    const change = { libvirt: { conf: { libvirtd: { max_workers: 44 } } } };
    await Promise.all([assertStops(change, /compute-libvirt-\S+ has failed: .*libvirtd/), killTheNext()]);
  });

  it("stops at the first node: a TLS priority that no client can meet", async () => {
    const libvirtd = { tls_priority: "NORMAL:-VERS-TLS1.3:-KX-ALL:+PSK" };
    await assertStops({ libvirt: { uncheckedConf: { libvirtd } } }, /compute-libvirt-\S+ has failed: .*TLS/);
    assert.ok(await isHeld(node1));
  });

  it("stops at the first node: more reserved memory than a node has", async () => {
    await assertStops({ nova: { reservedMemoryMiB: 16_777_216 } }, /compute-nova-\S+ has failed: .*reserved/i);
  });

  it("stops at the first node: a CPU model that does not exist", async () => {
    const cpu = { mode: "custom", models: ["Skylak-Server"] };
    await assertStops({ nova: { cpu } }, /compute-nova-\S+ has failed: .*skylak-server/i);
  });

  it("stops at the first node: a Ceph pool that does not exist", async () => {
    const change = { nova: { disks: { pool: "nowhere" } }, allowChangeFrom: { "nova.disks": "ceph:volumes/vms" } };
    revert = { allowChangeFrom: { "nova.disks": "ceph:volumes/nowhere" } };
    await assertStops(change, /compute-nova-\S+ has failed: .*nowhere/);
  });

  it("is undone by a revert, which restarts nothing on the other nodes", async () => {
    const ended = await endedBy(() => up(revert));
    assert.deepEqual(ended, ["nova-compute@node1"]);
    await Server.boot(node1);
    await guest.assertUndisturbed();
  });
});
