// Is a preview close to the least that its objects can cost, and linear in the number of pools?
// Run: npx tsx bench/previews/main.ts [RUNS]
import { mkdtemp, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { readStackFile } from "../../cli/stack-file";
import { render } from "../../components/compute-stack/plan";
import { parseStack } from "../../components/compute-stack/schema";
import { ControlPlane } from "../../tests/support/control-plane";
import { buildPackage, unpack } from "../../tests/support/package";
import { type Config, Stack } from "../../tests/support/stack";
import { shareModules } from "../../tests/support/working-copy";
import { runMain } from "../../tools/run-main";
import { checkout } from "../../tools/scratch-project";
import { median } from "../median";
import { type Command, type Cost, costOf, roleNames } from "./cost";

const runs = Number(process.argv[2] ?? 5);
const context = "bench";
const devFile = join(checkout, "Pulumi.dev.yaml");

const goals = [
  { work: "dev stack", baseline: "floor", measure: "cpuSeconds", most: 1.6 },
  { work: "dev stack, first time", baseline: "floor", measure: "cpuSeconds", most: Infinity },
  { work: "50 pools", baseline: "5 pools", measure: "cpuSeconds", most: 10 },
  { work: "50 pools", baseline: "5 pools", measure: "peakMiB", most: 3 },
  { work: "1,000 pools, refused", baseline: "5 pools", measure: "cpuSeconds", most: 1 },
  { work: "10 renders", baseline: "10 node -e 0", measure: "cpuSeconds", most: 8 },
] as const;

/** Once would be too short for the kernel's clock ticks. */
function tenTimes(...argv: string[]): Command {
  return { argv: ["bash", "-c", 'for _ in {1..10}; do "$@" || exit; done', "bash", ...argv] };
}

async function commandsIn(directory: string, kubeconfig: string): Promise<Record<string, Command>> {
  const dev = { ...((await readStackFile(devFile)) as Config), cluster: { context } };
  const objects = join(directory, "objects.json");
  await writeFile(objects, JSON.stringify(render(parseStack(dev))));

  async function preview(program: string, pack?: string, config?: Config): Promise<Command> {
    const env = { KUBECONFIG: kubeconfig, OBJECTS: objects };
    const stack = await Stack.create({ program, config, env, directory: await mkdtemp(join(directory, "stack-")) });
    const flags = pack ? ["--policy-pack", join(program, pack)] : [];
    return { argv: ["pulumi", "preview", "--non-interactive", ...flags], cwd: stack.directory, env: stack.env };
  }
  const withPools = (count: number): Promise<Command> => {
    const pools = Array.from({ length: count }, (_, n) => [`pool-${n}`, { nova: { reservedMemoryMiB: 1024 + n } }]);
    return preview(checkout, "policies", { ...dev, pools: Object.fromEntries(pools) as Config });
  };

  const installed = join(directory, "package");
  await unpack(await buildPackage(directory), installed);
  await shareModules(installed);

  const devStack = await preview(checkout, "policies", dev);
  return {
    floor: await preview(join(__dirname, "floor"), "pack"),
    "dev stack": devStack,
    // Pulumi's ts-node compiles a file once. A new runner has met none.
    "dev stack, first time": { ...devStack, env: { ...devStack.env, TS_NODE_CACHE: "false" } },
    "5 pools": await withPools(5),
    "50 pools": await withPools(50),
    "1,000 pools, refused": { ...(await withPools(1000)), refusal: "pools: " },
    "10 node -e 0": tenTimes(process.execPath, "-e", "0"),
    "10 renders": tenTimes(process.execPath, join(installed, "cli/computectl.js"), "render", "--config", devFile),
  };
}

/** The commands take turns, so that a busy moment hits them alike. A first round fills the caches, and is not counted. */
async function measure(commands: Record<string, Command>): Promise<Map<string, Cost[]>> {
  const costs = new Map(Object.keys(commands).map((name) => [name, [] as Cost[]]));
  for (let round = 0; round <= runs; round++) {
    for (const [name, command] of Object.entries(commands)) {
      const cost = await costOf(command);
      if (round > 0) costs.get(name)?.push(cost);
    }
  }
  return costs;
}

function report(costs: Map<string, Cost[]>): void {
  const medianOf = (name: string, figure: (cost: Cost) => number): number => median(costs.get(name)?.map(figure) ?? []);
  const round = (value: number): number => Number(value.toPrecision(3));
  const rows = [...costs].map(([name, samples]) => ({
    name,
    seconds: round(medianOf(name, ({ seconds }) => seconds)),
    CPU: round(medianOf(name, ({ cpuSeconds }) => cpuSeconds)),
    range: [Math.min, Math.max].map((end) => round(end(...samples.map(({ cpuSeconds }) => cpuSeconds)))).join(" to "),
    "peak MiB": Math.round(medianOf(name, ({ peakMiB }) => peakMiB)),
    ...Object.fromEntries(
      roleNames.map((role) => [`CPU: ${role}`, round(medianOf(name, ({ byRole }) => byRole[role] ?? 0))]),
    ),
  }));
  console.table(rows);

  for (const { work, baseline, measure, most } of goals) {
    const ratio = medianOf(work, (cost) => cost[measure]) / medianOf(baseline, (cost) => cost[measure]);
    const passes = ratio <= most;
    const verdict = most === Infinity ? "" : `, ${passes ? "within" : "FAILS"} ${most}`;
    console.log(`${work} / ${baseline}, ${measure}: ${ratio.toFixed(2)}${verdict}`);
    if (!passes) process.exitCode = 1;
  }
}

runMain(async () => {
  const directory = await mkdtemp(join(tmpdir(), "previews-bench-"));
  const controlPlane = new ControlPlane(directory, context);
  try {
    await controlPlane.start();
    await controlPlane.kubectl(["create", "namespace", "openstack"]);
    report(await measure(await commandsIn(directory, controlPlane.kubeconfig)));
  } finally {
    await controlPlane.stop();
    await rm(directory, { recursive: true });
  }
});
