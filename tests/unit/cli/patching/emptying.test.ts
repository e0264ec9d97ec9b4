import assert from "node:assert/strict";
import { fatesOf } from "../../../support/fake-site";
import { assertAllInService, cloud, cluster, cordoned, job, patch, reboots, site, skippedIn, useFleet } from "./fleet";

describe("computectl roll --drain --exec, while it empties a host,", function () {
  useFleet(this);

  describe("skips no host, and shuts down no guest, for a tenant who is", () => {
    async function assertPatched(whereabouts) {
      const { code, summary } = await patch("--node node1 --allow-stuck-guests");
      assert.deepEqual([code, summary.done, cloud.host("node1").domains.size], [0, 1, 0]);
      assert.match(cloud.whereabouts().a, whereabouts);
    }

    it("starting a server, which has no domain meanwhile", async () => {
      const server = cloud.add("a", "node1", { state: "SHUTOFF", task: "powering-on" });
      cloud.host("node1").domains.delete(server.id);
      setTimeout(() => {
        cloud.host("node1").domains.set(server.id, "running");
        Object.assign(server, { state: "ACTIVE", task: null });
      }, 20_000);
      assert.equal((await patch("--node node1 --dry-run")).code, 0);
      await assertPatched(/^ACTIVE on node[234]/);
    });

    for (const [from, to] of [
      ["node1", "node2"],
      ["node2", "node1"],
    ]) {
      it(`about to confirm a resize from ${from} to ${to}`, async () => {
        const server = cloud.add("a", from);
        void cloud.coldMigrate(server, { to: cloud.host(to) }, "resize");
        await site.pass(10);
        const [migration] = cloud.migrations;
        setTimeout(() => void cloud.confirm(server, migration), 30_000);
        assert.equal((await patch("--node node1 --dry-run")).code, 0);
        await assertPatched(/^ACTIVE on node[234]/);
      });
    }
  });

  describe("at a host that cannot be emptied", () => {
    it("moves none of its guests, names the owner and the way out, and goes on", async () => {
      cloud.add("asleep", "node2", { state: "SUSPENDED" });
      cloud.add("tpm", "node3", { domain: { tpmSecret: "key" } });
      cloud.readableSecrets.add("key");
      for (const flags of ["--dry-run", ""]) {
        const { code, stdout } = await site.run(`${job} ${flags} --allow-no-spare`);
        assert.match(stdout, /asleep of the project name-of-tenant: server asleep stays: .* resume it first/);
        assert.match(stdout, /tpm of the project name-of-tenant: .*--allow-reboot/);
        assert.match(stdout, /2 of 4 nodes (would be )?done.*\n.*kipped: node2, node3.\n$/);
        assert.equal(code, 1);
      }
      assert.deepEqual(
        [reboots(), cloud.server("g2-1").host.node, cloud.server("g3-1").host.node],
        [[1, 0, 0, 1], "node2", "node3"],
      );
      assertAllInService();
    });

    it("gives it back when a migration fails, and the next run does only that one", async () => {
      cloud.host("node1").breaks = "leaving";
      const { code, steps } = await patch();
      assert.deepEqual([code, skippedIn(steps), reboots()], [1, { node1: "cannot be emptied" }, [0, 1, 1, 1]]);
      assertAllInService();

      cloud.host("node1").breaks = undefined;
      const { summary } = await patch();
      assert.deepEqual([summary.done, summary.doneBefore, reboots()], [1, 3, [1, 1, 1, 1]]);
    });

    it("runs the command under a guest that cannot move if a flag allows it, but under no other", async () => {
      cloud.add("asleep", "node1", { state: "SUSPENDED" });
      cloud.host("node2").breaks = "leaving";
      const { code, steps } = await patch("--allow-stuck-guests");
      assert.deepEqual([code, Object.keys(skippedIn(steps)), reboots()], [1, ["node2"], [1, 0, 1, 1]]);
      assert.match(fatesOf(steps.find(({ node }) => node === "node1").guests).asleep, /SUSPENDED/);
    });

    it("runs no command if a guest has come since it was emptied", async () => {
      cluster.onTick = () => cordoned().includes("node1") && !cloud.servers.has("late") && cloud.add("late", "node1");
      const { steps } = await patch("--node node1");
      assert.deepEqual([skippedIn(steps), site.commanded], [{ node1: "has got a guest since it was emptied" }, []]);
      assertAllInService();
    });
  });
});
