import assert from "node:assert/strict";
import { ensureDeployed, libvirt, node1, node2, type Node } from "../drivers";
import { waitFor } from "../../support/wait";

const listings = { mounts: "cat /proc/1/mountinfo", cgroups: "find /sys/fs/cgroup -type d", processes: "ps -e" };

const count = async (node: Node, listing: string) => Number(await node.sh(`${listing} | wc -l`));

describe("ten restarts of a libvirt pod", () => {
  before(() => ensureDeployed());

  // Probes come and go, and a deleted pod is cleared away late. Both only add, so the least count is the node's own.
  it("leave no mounts, cgroups or processes behind, with and without systemd", async () => {
    await Promise.all(
      [node1, node2].map(async (node) => {
        await libvirt.ready(node);
        const before = {};
        for (const [what, listing] of Object.entries(listings)) {
          const samples = [];
          while (samples.length < 20) samples.push(await count(node, listing));
          before[what] = Math.min(...samples);
        }

        for (let restart = 0; restart < 10; restart++) await libvirt.replace(node);

        for (const [what, listing] of Object.entries(listings)) {
          await waitFor(`${node.name} to be back at ${before[what]} ${what}`, async () => {
            const now = await count(node, listing);
            assert.ok(now <= before[what], `it has ${now}`);
            return true;
          });
        }
      }),
    );
  });
});
