// Is a preview close to the least that its objects can cost, and linear in the number of pools?
// Run: npx tsx bench/previews/main.ts [RUNS] [WORK], where WORK keeps the goals that have it in their name.
import { mkdtemp, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { readStackFile } from "../../cli/stack-file";
import { render } from "../../components/compute-stack/plan";
import { parseStack } from "../../components/compute-stack/schema";
import { ControlPlane } from "../../tests/support/control-plane";
import { buildPackage, unpack } from "../../tests/support/package";
import { type Config, Stack } from "../../tests/support/stack";
import { copyCheckout, shareModules } from "../../tests/support/working-copy";
import { runMain } from "../../tools/run-main";
import { checkout } from "../../tools/scratch-project";
import { median } from "../median";
import { type Command, type Cost, costOf, roleNames } from "./cost";

const [runs, only] = [Number(process.argv[2] ?? 5), process.argv[3] ?? ""];
const context = "bench";
const devFile = join(checkout, "Pulumi.dev.yaml");

const allGoals = [
  { work: "dev stack, cold", baseline: "floor, cold", measure: "cpuSeconds", most: 1.6 },
  { work: "dev stack, cold, no build", baseline: "floor, cold", measure: "cpuSeconds", most: Infinity },
  { work: "dev stack, warm", baseline: "floor, warm", measure: "cpuSeconds", most: 1.6 },
  { work: "50 pools", baseline: "5 pools", measure: "cpuSeconds", most: 10 },
  { work: "50 pools", baseline: "5 pools", measure: "peakMiB", most: 3 },
  { work: "1,000 pools, refused", baseline: "5 pools", measure: "cpuSeconds", most: 1 },
  { work: "10 renders", baseline: "10 node -e 0", measure: "cpuSeconds", most: 8 },
] as const;
const goals = allGoals.filter(({ work }) => work.includes(only));

interface Trial extends Command {
  /** As on a new runner: each run has an empty temporary folder, which is where compiled code is cached. */
  isCold?: boolean;
}

/** Once would be too short for the kernel's clock ticks. */
function tenTimes(...argv: string[]): Command {
  return { argv: ["bash", "-c", 'for _ in {1..10}; do "$@" || exit; done', "bash", ...argv] };
}

/** Those that the chosen goals need. */
async function trialsIn(directory: string, kubeconfig: string): Promise<Map<string, Trial>> {
  const dev = { ...((await readStackFile(devFile)) as Config), cluster: { context } };
  const objects = join(directory, "objects.json");
  await writeFile(objects, JSON.stringify(render(parseStack(dev))));

  async function preview(program: string, pack?: string, config?: Config): Promise<Command> {
    const env = { KUBECONFIG: kubeconfig, OBJECTS: objects };
    const stack = await Stack.create({ program, config, env, directory: await mkdtemp(join(directory, "stack-")) });
    const flags = pack ? ["--policy-pack", join(program, pack)] : [];
    return {
      argv: ["pulumi", "preview", "--non-interactive", ...flags],
      cwd: stack.directory,
      env: stack.env,
      says: "✅",
    };
  }
  const withPools = (count: number): Promise<Command> => {
    const pools = Array.from({ length: count }, (_, n) => [`pool-${n}`, { nova: { reservedMemoryMiB: 1024 + n } }]);
    return preview(checkout, "policies", { ...dev, pools: Object.fromEntries(pools) as Config });
  };

  /** As the workflow Preview does it: a build, and a preview of what that made. */
  async function builtPreview(): Promise<Command> {
    const clone = join(directory, "clone");
    await copyCheckout(clone);
    await shareModules(clone);
    const stack = await Stack.create({
      program: clone,
      directory: clone,
      config: dev,
      env: { KUBECONFIG: kubeconfig },
    });
    const script = `node --require tsx/cjs tools/compile.ts "$TMPDIR/compiled" && cd "$TMPDIR/compiled" &&
      exec pulumi preview --stack ${stack.name} --non-interactive --policy-pack policies`;
    return { argv: ["bash", "-c", script], cwd: clone, env: stack.env, says: "✅" };
  }

  async function renders(): Promise<Command> {
    const installed = join(directory, "package");
    await unpack(await buildPackage(directory), installed);
    await shareModules(installed);
    return tenTimes(process.execPath, join(installed, "cli/computectl.js"), "render", "--config", devFile);
  }

  const floor = await preview(join(__dirname, "floor"), "pack");
  const devStack = await preview(checkout, "policies", dev);
  const makers = {
    "floor, cold": () => ({ ...floor, isCold: true }),
    "dev stack, cold": async () => ({ ...(await builtPreview()), isCold: true }),
    "dev stack, cold, no build": () => ({ ...devStack, isCold: true }),
    "floor, warm": () => floor,
    "dev stack, warm": () => devStack,
    "5 pools": () => withPools(5),
    "50 pools": () => withPools(50),
    "1,000 pools, refused": async () => ({ ...(await withPools(1000)), refusal: "pools: ", says: "" }),
    "10 node -e 0": () => tenTimes(process.execPath, "-e", "0"),
    "10 renders": renders,
  };
  const trials = new Map<string, Trial>();
  for (const name of new Set(goals.flatMap(({ baseline, work }) => [baseline, work])))
    trials.set(name, await makers[name]());
  return trials;
}

/** The trials take turns, so that a busy moment hits them alike. A first round fills the warm ones' caches, and is not counted. */
async function measure(trials: Map<string, Trial>, directory: string): Promise<Map<string, Cost[]>> {
  const costs = new Map([...trials.keys()].map((name) => [name, [] as Cost[]]));
  for (let round = 0; round <= runs; round++) {
    for (const [name, { isCold, ...command }] of trials) {
      if (isCold && round === 0) continue;
      if (isCold) command.env = { ...command.env, TMPDIR: await mkdtemp(join(directory, "cold-")) };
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
  if (goals.length === 0) throw new Error(`No goal has "${only}" in its name.`);
  const directory = await mkdtemp(join(tmpdir(), "previews-bench-"));
  const controlPlane = new ControlPlane(directory, context);
  try {
    await controlPlane.start();
    await controlPlane.kubectl(["create", "namespace", "openstack"]);
    report(await measure(await trialsIn(directory, controlPlane.kubeconfig), directory));
  } finally {
    await controlPlane.stop();
    await rm(directory, { recursive: true });
  }
});
