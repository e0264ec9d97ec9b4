import assert from "node:assert/strict";
import { isDeepStrictEqual } from "node:util";
import { ensureDeployed, libvirt, node1, node2, type Node } from "../drivers";
import { waitFor } from "../../support/wait";

async function census(node: Node) {
  const count = async (listing: string) => Number(await node.sh(`${listing} | wc -l`));
  return {
    mounts: await count("cat /proc/1/mountinfo"),
    cgroups: await count("find /sys/fs/cgroup -type d"),
    processes: await count("ps -e"),
  };
}

/** Probes come and go, and a deleted pod is cleared away late, so only a count that repeats is the node's own. */
async function settledCensus(node: Node) {
  const seen = [];
  return waitFor(`${node.name} to settle`, async () => {
    const now = await census(node);
    seen.push(now);
    return seen.filter((earlier) => isDeepStrictEqual(earlier, now)).length === 10 && now;
  });
}

describe("twenty restarts of a libvirt pod", () => {
  before(() => ensureDeployed());

  it("leave the node's mounts, cgroups and processes at their count, with and without systemd", async () => {
    await Promise.all(
      [node1, node2].map(async (node) => {
        await libvirt.ready(node);
        const before = await settledCensus(node);
        for (let restart = 0; restart < 20; restart++) await libvirt.replace(node);
        await waitFor(`${node.name} to be back at ${JSON.stringify(before)}`, async () => {
          assert.deepEqual(await census(node), before);
          return true;
        });
      }),
    );
  });
});
