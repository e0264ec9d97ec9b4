import assert from "node:assert/strict";
import { useOwnClock } from "../../support/fake-cluster";
import { FakeSite } from "../../support/fake-site";

describe("computectl roll --drain --behind", () => {
  useOwnClock();
  let site: FakeSite;
  /** By server: what it reports until it has moved. */
  let faults: Record<string, object>;

  beforeEach(() => {
    const { cluster, cloud } = (site = new FakeSite());
    faults = {};
    const reported = (id: string) => ({
      ...{ name: `instance-${id}`, pid: 1, qemuBuilt: 0, qemuIsCurrent: true, isIsolated: true, cephKeys: {} },
      ...(!cloud.migrations.some(({ server, status }) => server === id && status === "completed") && faults[id]),
    });
    cluster.guests.get = (node) =>
      [...cloud.host(node).domains].flatMap(([id, state]) => (state === "running" ? reported(id) : []));
  });
  const add = (id: string, node: string, fault = {}, fields = {}) => (
    (faults[id] = fault),
    site.cloud.add(id, node, fields)
  );
  const moved = () => site.cloud.migrations.map(({ server }) => server).sort();

  it("moves each guest with an old QEMU, user or key once, and no other", async () => {
    add("qemu", "node1", { qemuIsCurrent: false });
    add("user", "node1", { isIsolated: false });
    add("key", "node2", { cephKeys: { volumes: "revoked" } });
    add("current", "node1");
    add("stuck", "node2", {}, { state: "SUSPENDED" });
    site.apply({ libvirt: { conf: { libvirtd: { max_workers: 7 } } } });

    assert.match(
      (await site.run("roll --behind --dry-run")).stdout,
      /2 of 2 nodes would be done, with about 3 migrations/,
    );
    assert.deepEqual(
      [(await site.run("roll --behind")).code, moved(), site.cluster.deleted],
      [0, ["key", "qemu", "user"], []],
    );
    assert.equal((await site.run("roll --behind")).stdout, "No guest is behind.\n");
    assert.ok(site.cloud.hosts.every(({ disabled }) => !disabled));
  });

  it("takes the rest of an affinity group along", async () => {
    site.cloud.groups.set("db", { policy: "affinity" });
    add("old", "node1", { qemuIsCurrent: false }, { group: "db" });
    add("new", "node1", {}, { group: "db" });
    assert.deepEqual([(await site.run("roll --behind")).code, moved()], [0, ["new", "old"]]);
  });

  it("moves the others, and fails, if one cannot move", async () => {
    add("a", "node1", { qemuIsCurrent: false });
    add("card", "node1", { qemuIsCurrent: false }, { port: "direct" });
    const { code, stdout } = await site.run("roll --behind");
    assert.match(stdout, /server card stays/);
    assert.deepEqual([code, moved()], [1, ["a"]]);
  });

  for (const flags of ["", "--node node1"]) {
    it(`fails if a guest is still behind where it has landed ${flags}`, async () => {
      add("key", "node1", { cephKeys: { volumes: "revoked" } });
      // As on a pod that has yet to get the new key.
      const { guests } = site.cluster;
      const reported = guests.get;
      guests.get = (node) => reported(node).map((one) => ({ ...one, ...faults.key }));
      const { code, stdout } = await site.run(`roll --behind ${flags}`);
      assert.match(stdout, /Node node\d has guests that are still behind: instance-key.\n *If pods are outdated/);
      assert.deepEqual([code, moved()], [1, ["key"]]);
    });
  }

  it("does not fail for other guests of a destination that is not chosen", async () => {
    for (const node of ["node1", "node2", "node3"]) add(`on-${node}`, node, { qemuIsCurrent: false });
    assert.deepEqual([(await site.run("roll --behind --node node1")).code, moved()], [0, ["on-node1"]]);
  });

  it("fails if a node does not answer, since its guests may be behind", async () => {
    site.cluster.machines.get("node2").dead = true;
    const { code, stdout } = await site.run("roll --behind");
    assert.match(stdout, /node2: drain \(skipped: it cannot say which guests are behind/);
    assert.equal(code, 1);
  });
});
