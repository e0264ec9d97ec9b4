// Does a preview grow no faster than the number of pools, and is a stack past the limit refused at once?
// Run: npx tsx bench/pools.ts
import { mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { readStackFile } from "../cli/stack-file";
import { ControlPlane } from "../tests/support/control-plane";
import { type Config, Stack } from "../tests/support/stack";
import { runMain } from "../tools/run-main";
import { checkout } from "../tools/scratch-project";

const runs = 3;
const context = "bench";

const cases = [
  { pools: 5, exitCode: 0 },
  { pools: 50, exitCode: 0 },
  { pools: 1000, exitCode: 1 },
];

function withPools(dev: Config, count: number): Config {
  const pools = Array.from(
    { length: count },
    (_, n) => [`pool-${n}`, { nova: { reservedMemoryMiB: 1024 + n } }] as const,
  );
  return { ...dev, cluster: { context }, namespace: "default", pools: Object.fromEntries(pools) };
}

/** The median of each case. The cases alternate, so that a busy moment hits them alike. */
async function measure(stack: Stack): Promise<number[]> {
  const dev = (await readStackFile(join(checkout, "Pulumi.dev.yaml"))) as Config;
  const samples = cases.map((): number[] => []);
  for (let run = 0; run < runs; run++) {
    for (const [index, { pools, exitCode }] of cases.entries()) {
      await stack.configure(withPools(dev, pools));
      const start = performance.now();
      const { code, output } = await stack.attempt("preview");
      if (Math.min(code ?? 1, 1) !== exitCode)
        throw new Error(`A preview of ${pools} pools ended otherwise:\n${output}`);
      samples[index]?.push((performance.now() - start) / 1000);
    }
  }
  return samples.map((seconds) => seconds.toSorted((a, b) => a - b)[Math.floor(runs / 2)] ?? NaN);
}

runMain(async () => {
  const directory = await mkdtemp(join(tmpdir(), "pools-bench-"));
  const controlPlane = new ControlPlane(directory, context);
  await controlPlane.start();
  const grants = { "privileged-scope": { namespace: "default" } };
  const stack = await Stack.create({ env: { KUBECONFIG: controlPlane.kubeconfig }, grants });
  try {
    const medians = await measure(stack);
    for (const [index, { pools, exitCode }] of cases.entries()) {
      const [baseline = NaN, seconds = NaN] = [medians[0], medians[index]];
      console.log(
        `${pools} pools${exitCode ? ", refused" : ""}: ${seconds.toFixed(1)} s, ${(seconds / baseline).toFixed(2)} times 5 pools`,
      );
    }
  } finally {
    await stack.remove();
    await controlPlane.stop();
    await rm(directory, { recursive: true });
  }
});
