// Patches a simulated fleet with `computectl roll --drain --exec`, and in other ways. docs/performance.md has the method.
import assert from "node:assert";
import { parseArgs } from "node:util";
import { run } from "../../cli/run";
import { mostAtOnce } from "../../lib/rollout/schema";
import { runMain } from "../../tools/run-main";
import { boundHours, fixedStages } from "./baselines";
import { onSimulatedClock } from "./clock";
import { type Distributions, first, fleetOf, type HostSpec, second } from "./fleets";
import { Kubernetes, newKernel, stackOf } from "./kubernetes";
import { OpenStack } from "./openstack";
import { Referee, type Score } from "./referee";
import { World } from "./world";

const cases: Partial<Record<string, { set: Distributions; zones: number }>> = {
  first: { set: first, zones: 1 },
  second: { set: second, zones: 1 },
  zones: { set: first, zones: 3 },
};
const goals = { time: 0.5, migrationsForEachGuest: 1.1 };

const { values: flags, positionals } = parseArgs({
  allowPositionals: true,
  options: { hosts: { type: "string", default: "1000" }, verbose: { type: "boolean" } },
});
const stack = stackOf("10%");

function night(fleet: HostSpec[], work: (world: World) => Promise<void>): Promise<Score> {
  return onSimulatedClock(async () => {
    const world = new World(fleet);
    const referee = new Referee(world);
    await work(world);
    return referee.score();
  });
}

async function ours(world: World, ...more: string[]): Promise<void> {
  const [openstack, kubernetes, began] = [new OpenStack(world), new Kubernetes(world, stack), Date.now()];
  let lastWords = "";
  const write = (text: string): void => {
    lastWords = text;
    if (flags.verbose) process.stderr.write(`${Math.round((Date.now() - began) / 1000)} ${text}`);
  };
  const usage = process.cpuUsage();
  const code = await run(["roll", "--drain", "--exec", "patch", "--kernel", newKernel, "--context", "bench", ...more], {
    stdout: { write },
    stderr: { write },
    signal: new AbortController().signal,
    catchInterrupt: () => undefined,
    connect: () => Promise.resolve(kubernetes),
    session: openstack.session,
    runCommand: ({ name }) => world.command(world.host(name)).then(() => 0),
  });
  const { user, system } = process.cpuUsage(usage);
  const unknown = [...openstack.unknown, ...kubernetes.unknown];
  assert(unknown.length === 0, `the simulation has no answer to: ${unknown.join("\n")}`);
  if (code !== 0) console.log(`computectl exited with ${code}: ${lastWords.slice(-2000)}`);
  if (code !== 0) process.exitCode = 1;
  if (flags.verbose) console.log(openstack.requests, kubernetes.requests);

  const peakOver = (seconds: number): number => {
    const sums = new Map<number, number>();
    for (const [second, count] of openstack.novaRequests) {
      const slot = Math.floor(second / seconds);
      sums.set(slot, (sums.get(slot) ?? 0) + count);
    }
    return Math.round([...sums.values()].reduce((most, one) => Math.max(most, one), 0) / seconds);
  };
  console.log(
    `nova got ${peakOver(1)} requests in the busiest second, and ${peakOver(60)} a second in the busiest minute. ` +
      `computectl and the simulation took ${((user + system) / 1e6).toFixed(0)} s of processor time.`,
  );
}

async function measure(name: string): Promise<void> {
  const { set, zones } = cases[name] ?? assert.fail(`${name} is none of ${Object.keys(cases).join(", ")}`);
  const fleet = fleetOf(set, Number(flags.hosts), zones);
  const settings = stack.rollout.settingsFor();
  const rules = { hostsAtOnce: mostAtOnce(settings, fleet.length), settleSeconds: settings.settleSeconds };
  console.log(`\n${name}: ${fleet.length} hosts with ${fleet.flatMap(({ guests }) => guests).length} guests`);

  await onSimulatedClock(async () => {
    const began = Date.now();
    await ours(new World(fleet), "--dry-run");
    console.log(`That was the dry run, which took ${((Date.now() - began) / 60_000).toFixed(1)} minutes.`);
  });
  const own = await night(fleet, ours);
  const stages = await night(fleet, (world) => fixedStages(world, rules));
  const scores = {
    computectl: own,
    "fixed stages": stages,
    "fixed stages that wait only at their end": await night(fleet, (world) => fixedStages(world, rules, true)),
    "one host at a time": await night(fleet, (world) => fixedStages(world, { ...rules, hostsAtOnce: 1 })),
  };
  const timeOf = (hours: number): object => ({ hours: hours.toFixed(2), ratio: (own.hours / hours).toFixed(3) });
  const rowOf = ({ hours, migrationsForEachGuest, refused, mostHostsOut, mostIntoOneHost, broken }: Score): object => ({
    ...timeOf(hours),
    "moves a guest": migrationsForEachGuest.toFixed(3),
    refused,
    "hosts out": mostHostsOut,
    "into one host": mostIntoOneHost,
    "broken rules": Object.entries(broken)
      .map(([rule, times]) => `${rule} (${times})`)
      .join(", "),
  });
  console.table({
    ...Object.fromEntries(Object.entries(scores).map(([way, score]) => [way, rowOf(score)])),
    "the budget's bound": timeOf(boundHours(fleet, rules)),
  });

  const misses = [
    ...Object.keys(own.broken),
    ...(own.mostHostsOut > rules.hostsAtOnce ? ["the budget"] : []),
    ...(zones === 1 && own.hours > goals.time * stages.hours ? [`${goals.time} of the time of fixed stages`] : []),
    ...(zones === 1 && own.migrationsForEachGuest > goals.migrationsForEachGuest
      ? [`${goals.migrationsForEachGuest} migrations for each guest`]
      : []),
  ];
  if (misses.length > 0) console.log(`FAILS: ${misses.join("; ")}`);
  if (misses.length > 0) process.exitCode = 1;
}

runMain(async () => {
  for (const name of positionals.length > 0 ? positionals : Object.keys(cases)) await measure(name);
});
