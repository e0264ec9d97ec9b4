// What drain and evacuate make of answers that are partial, stale or late.
import assert from "node:assert/strict";
import { refuse } from "../../support/fake-cloud";
import { useOwnClock } from "../../support/fake-cluster";
import { FakeSite } from "../../support/fake-site";

const [onCeph, inFiles] = [Array(3).fill("default"), Array(3).fill("local")];

describe("answers that are in doubt", () => {
  useOwnClock();
  let site: FakeSite;
  let cloud: FakeSite["cloud"];

  function fleet(layout: string[], ...sharers: string[]) {
    site = new FakeSite(layout);
    ({ cloud } = site);
    for (const node of sharers) cloud.host(node).share = "nfs";
  }

  afterEach(() => assert.deepEqual(cloud.harm, []));

  async function assertEnds(line: string, code: number, said: RegExp) {
    const { code: found, stdout, stderr } = await site.run(line);
    assert.equal(found, code, stderr + stdout);
    assert.match(stdout, said);
  }

  async function assertForetold(line: string, code: number, said: RegExp) {
    await assertEnds(`${line} --dry-run`, code, said);
    await assertEnds(line, code, said);
  }

  const slowDown = () => cloud.slowCells.add(cloud.host("node1").cell);
  const silence = (node: string) => Object.assign(site.cluster.machines.get(node), { dead: true });

  describe("a cell that leaves its migrations out", () => {
    it("does not hide a resize that may still be reverted", async () => {
      fleet(onCeph);
      cloud.add("a", "node2", { state: "VERIFY_RESIZE", oldState: "ACTIVE" });
      const { number } = cloud.addMigration("a", { type: "resize", status: "finished", from: "node1", to: "node2" });
      cloud.host("node1").allocations.set(`migration-${number}`, 512);
      cloud.host("node1").domains.set("a", "stopped");
      slowDown();

      await assertForetold("drain node1", 1, /NOT empty.*server a /s);
    });

    it("does not hide that a guest may have left", async () => {
      fleet(inFiles, "node1", "node2", "node3");
      cloud.record(cloud.add("a", "node1"), "live-migration");
      cloud.powerOff("node1");
      cloud.addMigration("a", { status: "running", from: "node1", to: "node3" });
      cloud.host("node3").domains.set("a", "running");
      silence("node3");
      slowDown();

      await assertForetold("evacuate node1", 1, /nova lists none of its migrations/);
    });
  });

  describe("a node that is not ready", () => {
    beforeEach(() => {
      fleet(inFiles, "node1", "node2", "node3");
      cloud.add("a", "node1", { state: "ERROR" });
      cloud.add("b", "node1");
      cloud.powerOff("node1");
      cloud.host("node3").domains.set("a", "running");
    });

    it("is asked while its kubelet reports", async () => {
      Object.assign(site.cluster.machines.get("node3"), { unwell: true });
      await assertForetold("evacuate node1", 1, /server a stays: it runs on node3/);
    });

    it("otherwise keeps only the servers that a migration may have left there", async () => {
      silence("node3");
      await assertForetold(
        "evacuate node1",
        1,
        /server a stays: it is not known whether node3 runs it.*b .*moved? to/s,
      );
    });
  });

  describe("disks", () => {
    it("are not given up while a node that may share them cannot be asked", async () => {
      fleet(inFiles, "node1", "node2");
      cloud.add("a", "node1");
      cloud.powerOff("node1");
      silence("node2");

      await assertForetold("evacuate node1 --allow-disk-loss", 1, /not known whether node2 shares its disks/);
    });

    it("that Ceph has are kept, though another disk of the server may be lost", async () => {
      fleet(["default", "default", "local"]);
      const server = cloud.add("a", "node1", { hasConfigDrive: true });
      cloud.host("node2").memoryMiB = 256;
      cloud.powerOff("node1");
      cloud.intercept = (request) => void (server.hasConfigDrive = !request.includes("storage"));

      await assertEnds("evacuate node1", 1, /Ceph does not have its config disk/);
      await assertEnds("evacuate node1 --allow-disk-loss", 1, /no fitting host has room/);
    });

    it("are asked for again after a pod's restart", async () => {
      fleet(inFiles, "node1", "node3");
      cloud.add("a", "node1");
      cloud.powerOff("node1");
      let first: number | undefined;
      cloud.intercept = (request) => {
        if (request === "node3 storage" && Date.now() < (first ??= Date.now()) + 8000) throw new Error("no container");
      };

      await assertEnds("evacuate node1", 0, /has moved to kvm3/);
    });

    it("are not taken for locked away while Cinder fails", async () => {
      fleet(onCeph);
      cloud.add("a", "node1", { volumes: ["v"] });
      cloud.powerOff("node1");
      const end = Date.now() + 120_000;
      cloud.intercept = (request) =>
        void (request.startsWith("block-storage") && Date.now() < end && refuse(500, "oops"));

      await assertEnds("evacuate node1", 0, /has moved/);
    });
  });

  describe("on a dead host", () => {
    const cases: [what: string, task: string, record: object | undefined, code: number, said: RegExp][] = [
      ["an old evacuation from it", "powering-off", { status: "accepted", from: "node1", daysAgo: 200 }, 0, /empty/],
      [
        "an old one to it",
        "rebooting_hard",
        { status: "pre-migrating", from: "node3", to: "node1", daysAgo: 200 },
        0,
        /empty/,
      ],
      [
        "one that never ended",
        "rebuild_spawning",
        { status: "pre-migrating", from: "node1", to: "node3", daysAgo: 1 },
        1,
        /to kvm3 never ended/,
      ],
      ["a deletion", "deleting", undefined, 1, /openstack server delete a/],
    ];
    for (const [what, task, record, code, said] of cases) {
      it(`${what} ends as foretold`, async () => {
        fleet(onCeph);
        cloud.add("a", "node1", { task });
        if (record) cloud.addMigration("a", { type: "evacuation", ...record });
        cloud.powerOff("node1");
        await assertForetold("evacuate node1", code, said);
      });
    }

    it("a copy that never arrived in full is not taken for the guest", async () => {
      fleet(onCeph);
      cloud.add("a", "node1", { task: "migrating" });
      cloud.addMigration("a", { status: "running", from: "node1", to: "node3" });
      cloud.host("node3").domains.set("a", "incoming");
      cloud.powerOff("node1");
      await assertForetold("evacuate node1", 1, /left a paused copy on node3/);
    });
  });

  describe("on a live host", () => {
    it("a migration that nova has lost is named at once", async () => {
      fleet(onCeph);
      cloud.add("a", "node1", { task: "migrating" });
      cloud.addMigration("a", { status: "accepted", from: "node1", daysAgo: 200 });
      await assertForetold("drain node1", 1, /stays: its migration has stood still.*--state active a/);
    });

    it("a dry run looks at a server that is arriving", async () => {
      fleet(onCeph);
      cloud.add("a", "node2", { task: "migrating", port: "direct" });
      cloud.addMigration("a", { status: "running", from: "node2", to: "node1" });
      cloud.host("node1").allocations.set("a", 512);
      await assertEnds("drain node1 --dry-run", 1, /server a stays: it has an SR-IOV port/);
    });

    it("a second drain's usual reason outlasts the end of the first", async () => {
      fleet(onCeph);
      await site.run("drain node1 --reason kernel");
      await site.run("drain node1");
      await assertEnds("resume node1 --reason kernel", 1, /stays disabled for "maintenance"/);
    });
  });

  describe("an affinity group", () => {
    function group(...nodes: string[]) {
      fleet(onCeph);
      cloud.groups.set("g", { policy: "affinity" });
      for (const [index, node] of nodes.entries()) cloud.add("ab"[index], node, { group: "g" });
    }

    it("is evacuated whole though the scheduler would refuse each member", async () => {
      group("node1", "node1");
      cloud.powerOff("node1");
      cloud.schedulerRefusesUntil = Infinity;
      await assertForetold("evacuate node1", 0, /empty/);
      assert.equal(cloud.server("a").host, cloud.server("b").host);
    });

    it("that is split between two dead hosts comes together", async () => {
      group("node1", "node2");
      for (const node of ["node1", "node2"]) cloud.powerOff(node);
      for (const node of ["node1", "node2"]) await assertForetold(`evacuate ${node}`, 0, /to kvm3/);
    });

    it("that is split between two drained hosts comes together", async () => {
      group("node1", "node2");
      await assertForetold("drain node1 node2", 0, /server a .* to kvm3.*server b .* to kvm3/s);
    });

    it("that was evacuated says what it waits for, in the list of guests too", async () => {
      group("node1");
      cloud.powerOff("node1");
      await site.run("evacuate node1");
      const { node } = cloud.server("a").host;
      await assertEnds(`drain ${node}`, 1, /until its old host has returned or is retired/);
      await assertEnds(`guests ${node}`, 0, /none .*until its old host has returned/);
    });
  });
});
