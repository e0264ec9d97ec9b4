// Is the rollout as quick as Kubernetes' own RollingUpdate, and is the API server's work for a node the same in any fleet?
// Run: npx tsx bench/fleet/rollout.ts [NODES]
import { createHash } from "node:crypto";
import { loadavg } from "node:os";
import { waitFor } from "../../tests/support/wait";
import { runMain } from "../../tools/run-main";
import { costOf } from "../previews/cost";
import { type StandInFleet, untilAvailable, withFleet } from "./stand-in-fleet";

const size = Number(process.argv[2] ?? 1000);
const smallSize = size / 10;
const settleSeconds = 10;
const mostRatio = 1.1;
const daemonSet = "compute-libvirt-default";

/** A Pareto distribution: at least 6 s, 7.9 at the median, 38 for one in a hundred, and no more than 60. */
function startSeconds(nth: number): number {
  const uniform = createHash("sha256").update(`restart ${nth}`).digest().readUInt32BE() / 2 ** 32;
  return Math.min(60, 6 / (1 - uniform) ** 0.4);
}

interface Timing {
  wholeSeconds: number;
  /** From the restart that opens our window fully. */
  openSeconds: number;
}

/** The nth restart takes the same time in every run, whichever node it is on. */
async function timed({ kubelets }: StandInFleet, nodes: number, work: () => Promise<unknown>): Promise<Timing> {
  Object.assign(kubelets, { startSeconds, starts: [], mostStarting: 0 });
  const start = Date.now();
  await work();
  const end = Date.now();
  const budget = Math.max(1, Math.floor(nodes / 10));
  if (kubelets.starts.length !== nodes || kubelets.mostStarting > budget)
    throw new Error(`${kubelets.starts.length} of ${nodes} nodes restarted, up to ${kubelets.mostStarting} at once.`);
  // By then the budget less one have settled, and the budget are under way.
  const open = kubelets.starts[2 * budget - 2] ?? NaN;
  return { wholeSeconds: (end - start) / 1000, openSeconds: (end - open) / 1000 };
}

function change({ kubectl }: StandInFleet, spec: object = {}): Promise<string> {
  const template = { metadata: { annotations: { changed: new Date().toISOString() } } };
  return kubectl("patch", "daemonset", daemonSet, "--patch", JSON.stringify({ spec: { ...spec, template } }));
}

async function ours(fleet: StandInFleet, nodes: number): Promise<Timing & { work: Record<string, number> }> {
  const { front, client } = fleet;
  await fleet.growTo(nodes);
  await change(fleet);
  const isTakenUp = async (): Promise<boolean> =>
    (await client.daemonSets()).every(({ metadata, status }) => metadata?.generation === status?.observedGeneration);
  await waitFor("Kubernetes to take up the change", isTakenUp, 600);

  const readBefore = await front.objectsRead();
  [front.requests, front.bytes] = [0, 0];
  const timing = await timed(fleet, nodes, async () => {
    const { seconds, ownMiB, cpuSeconds } = await costOf(fleet.computectl("roll"));
    const cost = `${Math.round(seconds)} s, ${Math.round(ownMiB)} MiB and ${Math.round(cpuSeconds)} s of CPU`;
    console.log(`computectl roll of ${nodes} nodes took ${cost}, at a load of ${loadavg()[1]?.toFixed(1) ?? "?"}.`);
  });
  const read = (await front.objectsRead()) - readBefore;
  return {
    ...timing,
    work: { requests: front.requests / nodes, "KiB sent": front.bytes / 1024 / nodes, "objects read": read / nodes },
  };
}

function kubernetes(fleet: StandInFleet): Promise<Timing> {
  const updateStrategy = { type: "RollingUpdate", rollingUpdate: { maxUnavailable: "10%" } };
  return timed(fleet, size, async () => {
    await change(fleet, { updateStrategy, minReadySeconds: settleSeconds });
    await untilAvailable(fleet.client, size);
  });
}

function row(measure: string, value: number, baseline = NaN, most = Infinity): object {
  const ratio = value / baseline;
  if (!(ratio <= most)) process.exitCode = 1;
  const verdict = most === Infinity ? "" : `${ratio <= most ? "within" : "FAILS"} ${most}`;
  return { measure, value: value.toFixed(1), baseline: baseline.toFixed(1), ratio: ratio.toFixed(2), verdict };
}

const config = {
  rollout: { nodesAtOnce: "10%", settleSeconds },
  monitoring: { exporter: { enabled: false } },
  nodes: { drainGuard: false },
};

runMain(() =>
  withFleet(config, async (fleet) => {
    const small = await ours(fleet, smallSize);
    const large = await ours(fleet, size);
    const baseline = await kubernetes(fleet);
    console.table([
      row(
        "seconds with the window fully open, against RollingUpdate",
        large.openSeconds,
        baseline.openSeconds,
        mostRatio,
      ),
      row("seconds of the whole run, against RollingUpdate", large.wholeSeconds, baseline.wholeSeconds),
      ...Object.entries(large.work).map(([what, value]) =>
        row(`${what} for each of ${size} nodes, against ${smallSize}`, value, small.work[what], mostRatio),
      ),
    ]);
  }),
);
