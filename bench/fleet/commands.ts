// Does a command ask as much for each host in any fleet, does `guests` keep up with `doctor`, and is none silent for long?
// Run: npx tsx bench/fleet/commands.ts [HOSTS]
import { loadavg } from "node:os";
import { runMain } from "../../tools/run-main";
import { median } from "../median";
import { type Cost, StandInCloud, storage } from "./stand-in-cloud";
import { type StandInFleet, withFleet } from "./stand-in-fleet";
import { type Transcript, transcriptOf } from "./transcript";

const size = Number(process.argv[2] ?? 1000);
const smallSize = size / 10;
const delayMilliseconds = 100;
/** Of `doctor` and `guests`, since other work on the machine changes their times. */
const pairs = 3;
const [mostGrowth, mostOfDoctor, mostSilenceSeconds] = [1.1, 2, 10];

/** The first hosts have few guests, since a move takes real time. */
const [lightHosts, lightGuests, usualGuests] = [5, 4, 40];
const guestsOn = (nth: number): number => (nth <= lightHosts ? lightGuests : usualGuests);
const named = (first: number, count: number): string[] => Array.from({ length: count }, (_, at) => `node${first + at}`);

interface Run extends Omit<Transcript, "stdout">, Cost {}

interface Runs {
  whole: Map<string, Run>;
  /** What one more host or guest adds to a command. A look at the fleet for each would show here. */
  further: Map<string, Cost>;
  /** The time of `guests` against that of `doctor`. */
  ofDoctor: number[];
}

/** What a command must print, and how often, to show that it has done all the work. */
type Proof = [line: RegExp, times: number];

async function runsAt(fleet: StandInFleet, hosts: number): Promise<Runs> {
  await fleet.growTo(hosts);
  const guests = named(1, hosts).map((node, at) => [node, guestsOn(at + 1)] as const);
  const cloud = await StandInCloud.start(fleet, new Map(guests), delayMilliseconds);
  const runs: Runs = { whole: new Map(), further: new Map(), ofDoctor: [] };

  async function run(name: string, args: string[], [line, times]: Proof): Promise<Run> {
    const [{ stdout, ...timing }, cost] = await cloud.counting(() => transcriptOf(cloud.computectl(...args)));
    const found = stdout.split("\n").filter((one) => line.test(one)).length;
    if (found !== times) throw new Error(`${name} printed ${found} lines like ${line}, not ${times}:\n${stdout}`);
    const took = `${timing.seconds.toFixed(1)} s and ${cost.requests} requests`;
    console.log(`At ${hosts} hosts and a load of ${load()}, ${name} took ${took}.`);
    const silenceSeconds = Math.max(timing.silenceSeconds, runs.whole.get(name)?.silenceSeconds ?? 0);
    runs.whole.set(name, { ...timing, ...cost, silenceSeconds });
    return { ...timing, ...cost };
  }

  function noteFurther(name: string, less: Cost, more: Cost, count: number): void {
    runs.further.set(name, {
      requests: (more.requests - less.requests) / count,
      bytes: (more.bytes - less.bytes) / count,
      objects: (more.objects - less.objects) / count,
    });
  }

  /** Runs a command on the first of these nodes, and then on the rest. */
  async function oneThenRest(
    [name, rest]: [name: string, rest: string],
    nodes: string[],
    [line, timesForEach]: Proof,
    flags: string[] = [],
  ): Promise<void> {
    const on = (label: string, some: string[]): Promise<Run> =>
      run(`${name}, ${label}`, [...name.split(" "), ...flags, ...some], [line, timesForEach * some.length]);
    const [less, more] = [await on("one host", nodes.slice(0, 1)), await on(rest, nodes.slice(1))];
    noteFurther(`${name}, for each further host`, less, more, nodes.length - 2);
  }

  try {
    const [tenth, light] = [named(lightHosts + 1, hosts / 10 + 1), named(1, lightHosts - 1)];
    // No drain sends a guest to these, as others have more room or come first.
    const [deadLight, dead] = [`node${lightHosts}`, `node${hosts}`];
    const allGuests = guests.reduce((sum, [, count]) => sum + count, 0);
    const materials = ["--image", "cirros", "--flavor", "tiny", "--network", "guests"];

    for (let pair = 0; pair < pairs; pair++) {
      const doctor = await run("doctor", ["doctor"], [/ node\d+ +ready +ready/, hosts]);
      const listing = await run("guests", ["guests"], [/^node\d+ .* (live|cold)\b/, allGuests]);
      runs.ofDoctor.push(listing.seconds / doctor.seconds);
    }
    await run("status", ["status"], [new RegExp(`^default .* yes +${hosts} ready$`), 1]);
    await run("verify --dry-run", ["verify", "--dry-run", ...materials], [/^node\d+ /, hosts]);
    await oneThenRest(["drain --dry-run", "a tenth of the hosts"], tenth, [/ would move (live|cold) to /, usualGuests]);
    await oneThenRest(
      ["roll --drain --dry-run", "a tenth of the hosts"],
      tenth,
      [/: drain \d+ guests$/, 1],
      ["--node"],
    );
    await oneThenRest(["drain", "three hosts"], light, [/ has moved live to /, lightGuests]);
    await run("retire --dry-run", ["retire", "--dry-run", "node1"], [/^node1 would be retired/, 1]);
    await oneThenRest(["resume", "three hosts"], light, [/nova schedules to/, 1]);
    await cloud.whileDead([deadLight, dead], async () => {
      await run("evacuate --dry-run", ["evacuate", "--dry-run", dead], [/ would move to /, usualGuests]);
      const evacuate = (node: string, count: number): Promise<Run> =>
        run(`evacuate, ${count} guests`, ["evacuate", node], [/ has moved to /, count]);
      const [less, more] = [await evacuate(deadLight, lightGuests), await evacuate(dead, usualGuests)];
      noteFurther("evacuate, for each further guest", less, more, usualGuests - lightGuests);
    });
    return runs;
  } finally {
    cloud.stop();
  }
}

const load = (): string => loadavg()[0]?.toFixed(1) ?? "?";

function judged(value: number, most: number, digits = 2): string {
  if (value <= most) return value.toFixed(digits);
  process.exitCode = 1;
  return `${value.toFixed(digits)} FAILS ${most}`;
}

/** Both values and their ratio, which is 1 if the second is `times` the first. */
function growth(small: number | undefined, large: number, times: number, unit = 1): string {
  const values = [small ?? NaN, large].map((value) => Math.round(value / unit)).join(", ");
  return `${values}: ${judged(large / (small ?? NaN) / times, mostGrowth)}`;
}

function show(small: Runs, large: Runs): void {
  const times = size / smallSize;
  console.log(`At ${smallSize} and at ${size} hosts, and the growth for each host of the fleet:`);
  console.table(
    [...large.whole].map(([command, run]) => {
      const earlier = small.whole.get(command);
      return {
        command,
        seconds: `${earlier?.seconds.toFixed(1) ?? ""}, ${run.seconds.toFixed(1)}`,
        requests: growth(earlier?.requests, run.requests, times),
        KiB: growth(earlier?.bytes, run.bytes, times, 1024),
        "objects read": growth(earlier?.objects, run.objects, times),
        silence: judged(Math.max(earlier?.silenceSeconds ?? NaN, run.silenceSeconds), mostSilenceSeconds, 1),
      };
    }),
  );
  console.log("What one more host or guest adds to a command, in both fleets, and its growth:");
  console.table(
    [...large.further].map(([work, cost]) => {
      const earlier = small.further.get(work);
      return {
        work,
        requests: growth(earlier?.requests, cost.requests, 1),
        KiB: growth(earlier?.bytes, cost.bytes, 1, 1024),
        // No goal: an API server that cannot use its cache reads all pods to list those of one node.
        "objects read": `${Math.round(earlier?.objects ?? NaN)}, ${Math.round(cost.objects)}`,
      };
    }),
  );
  const [few, many] = [small, large].map(({ ofDoctor }) => judged(median(ofDoctor), mostOfDoctor));
  console.log(`guests against doctor: ${few ?? ""} at ${smallSize} hosts, and ${many ?? ""} at ${size}.`);
}

runMain(() => withFleet(storage, async (fleet) => show(await runsAt(fleet, smallSize), await runsAt(fleet, size))));
