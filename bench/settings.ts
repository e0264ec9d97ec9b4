// Do pools that extend one another render in linear time, and is a hostile stack file refused at once?
// Run: npx tsx bench/settings.ts [RUNS]
import { mkdtemp, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { runMain } from "../tools/run-main";
import { checkout } from "../tools/scratch-project";
import { median } from "./median";
import { type Cost, costOf } from "./previews/cost";

const runs = Number(process.argv[2] ?? 3);
/** Four times the pools, with a quarter for noise. */
const mostGrowth = 5;
const mostForRefusal = { cpuSeconds: 10, peakMiB: 512 };

const head = "config:\n  cluster: { context: a }\n  controlPlane: { consoleUrl: 'https://console.example.com/' }\n";
const lines = (count: number, line: (n: number) => string): string =>
  Array.from({ length: count }, (_, n) => `${line(n)}\n`).join("");

/** Each pool extends the one before it, so the last has all the others under it. */
function chain(count: number): string {
  const pool = (n: number): string =>
    `    p${n}: { extends: [${n > 0 ? `p${n - 1}` : ""}], nova: { reservedMemoryMiB: ${1024 + n} } }`;
  return `${head}  pools:\n${lines(count, pool)}`;
}

const files: Record<string, { text: string; included?: string; refusal?: string }> = {
  "no pools": { text: head },
  "50 pools": { text: chain(50) },
  "200 pools": { text: chain(200) },
  "a long text, aliased 9,000 times": {
    text: `${head}  a: &a ${"x".repeat(900_000)}\n  b: [${"*a,".repeat(9000)}]\n`,
    refusal: "with its aliases written out",
  },
  "70,000 unknown keys": { text: head + lines(70_000, (n) => `  key${n}: 1`), refusal: "over 128 KiB of settings" },
  "70,000 unknown keys, included by 200 pools": {
    text: `${chain(200)}  include: [included.yaml]\n`,
    included: `nova:\n${lines(70_000, (n) => `  k${n}: 1`)}`,
    refusal: "is not a setting",
  },
  "1,000 unknown options in 200 pools": {
    text: `${chain(200)}  nova:\n    conf:\n      DEFAULT:\n${lines(1000, (n) => `        option_${n}: 1`)}`,
    refusal: "is not an option",
  },
};

async function measure(directory: string): Promise<Map<string, Cost[]>> {
  const costs = new Map(Object.keys(files).map((name) => [name, [] as Cost[]]));
  const file = join(directory, "Pulumi.bench.yaml");
  for (let round = 0; round < runs; round++) {
    for (const [name, { text, included = "", refusal }] of Object.entries(files)) {
      await writeFile(file, text);
      await writeFile(join(directory, "included.yaml"), included);
      const args = [join(checkout, "cli/computectl.js"), "render", "--config", file];
      costs.get(name)?.push(await costOf({ argv: [process.execPath, ...args], refusal }));
    }
  }
  return costs;
}

function report(costs: Map<string, Cost[]>): void {
  const of = (name: string, figure: keyof typeof mostForRefusal): number =>
    median(costs.get(name)?.map((cost) => cost[figure]) ?? []);
  const rows = Object.entries(files).map(([name, { text, included = "", refusal }]) => ({
    name,
    KiB: Math.ceil((text.length + included.length) / 1024),
    CPU: Number(of(name, "cpuSeconds").toFixed(2)),
    "peak MiB": Math.round(of(name, "peakMiB")),
    passes: refusal && (["cpuSeconds", "peakMiB"] as const).every((one) => of(name, one) <= mostForRefusal[one]),
  }));
  console.table(rows);

  const added = (name: string): number => of(name, "cpuSeconds") - of("no pools", "cpuSeconds");
  const growth = added("200 pools") / added("50 pools");
  const isLinear = growth <= mostGrowth;
  console.log(`200 pools / 50, without start-up: ${growth.toFixed(2)}, ${isLinear ? "within" : "FAILS"} ${mostGrowth}`);
  if (!isLinear || rows.some(({ passes }) => passes === false)) process.exitCode = 1;
}

runMain(async () => {
  const directory = await mkdtemp(join(tmpdir(), "settings-bench-"));
  try {
    report(await measure(directory));
  } finally {
    await rm(directory, { recursive: true });
  }
});
