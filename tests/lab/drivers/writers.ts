// Looks for a guest that runs twice, in the machine's own process table, which no fault of the lab can hide.
import assert from "node:assert/strict";
import { setTimeout as sleep } from "node:timers/promises";
import { isInCgroups } from "../machine/cgroups";
import { nodes } from "../machine/node";
import { attempt } from "../machine/shell";

const pauseMilliseconds = 250;

interface Qemu {
  pid: string;
  node: string;
  server: string;
  /** It began as a live migration's destination, which libvirt starts only once the source has stopped. */
  incoming: boolean;
}

export async function runningQemus(): Promise<Qemu[]> {
  const { stdout } = await attempt(["pgrep", "--list-full", "^qemu-system"]);
  return stdout.split("\n").flatMap((line) => {
    const [, pid = "", server] = /^(\d+) .* -uuid (\S+)/.exec(line) ?? [];
    const node = server && nodes.find(({ name }) => isInCgroups(name, pid));
    return node ? [{ pid, node: node.name, server, incoming: line.includes(" -incoming ") }] : [];
  });
}

/** Samples from now on. The function returned ends that, and fails if a QEMU started beside another of its server. */
export function sampleWriters(): () => Promise<void> {
  const seen = new Set<string>();
  const faults: string[] = [];
  let ended = false;
  const sample = async (): Promise<void> => {
    const all = await runningQemus();
    for (const { pid, node, server, incoming } of all.filter((one) => !seen.has(one.pid))) {
      seen.add(pid);
      const other = all.find((one) => one.server === server && one.pid !== pid);
      if (other && !incoming) faults.push(`${server} started on ${node} while it ran on ${other.node}`);
    }
  };
  const sampling = (async () => {
    for (; !ended; await sleep(pauseMilliseconds)) await sample();
  })();
  return async () => {
    ended = true;
    await sampling;
    assert.deepEqual(faults, []);
    assert.ok(seen.size > 0, "no guest was seen at all");
  };
}
