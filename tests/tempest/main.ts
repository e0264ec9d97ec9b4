// `npm run test:tempest`: OpenStack's own suite, against the product in the lab. See docs/testing.md.
import { join } from "node:path";
import { Command, Option } from "commander";
import { runMain } from "../../tools/run-main";
import { saveEvidence } from "../lab/drivers/evidence";
import { labIsUp, removeLab, startLab } from "../lab/lifecycle";
import { logDirectory } from "../lab/machine/paths";
import { step } from "../lab/machine/progress";
import { prepareCloud, restoreCloud } from "./cloud";
import { type Disks, excluded, fewest, included } from "./selection";
import { installTempest, type Result, runTempest } from "./tempest";

interface Options {
  disks?: Disks;
  grep?: string;
  workers: string;
}

async function runWith(disks: Disks, { grep, workers }: Options): Promise<{ summary: string; passed: boolean }> {
  const start = performance.now();
  await step(`deploy with ${disks} disks`, () => prepareCloud(disks));

  const folder = join(logDirectory, `tempest-${disks}`);
  const exclude = excluded.filter(({ only = disks }) => only === disks).map(({ tests }) => tests);
  const plan = { include: included[disks], exclude, only: grep ?? "", workers: Number(workers) };
  const results: Result[] = [];
  for await (const result of runTempest(plan, folder)) {
    results.push(result);
    console.log(`${result.verdict.padEnd(7)} ${result.seconds.toFixed(0).padStart(4)} s  ${result.test}`);
    if (result.detail) console.log(result.detail);
  }

  const count = (wanted: Result["verdict"]): number => results.filter(({ verdict }) => verdict === wanted).length;
  const faults = results
    .filter(({ verdict }) => verdict !== "passed")
    .map(({ verdict, test }) => `${verdict}: ${test}`);
  const needed = grep === undefined ? fewest[disks] : 1;
  if (count("passed") < needed) faults.push(`At least ${needed} must pass.`);
  if (count("skipped") > 0) faults.push("A test that cannot run needs its reason in tests/tempest/selection.ts.");
  if (count("failed") > 0) faults.push(`See ${folder} and ${await saveEvidence(`tempest ${disks}`)}`);

  const minutes = ((performance.now() - start) / 60_000).toFixed(1);
  const counts = `${count("passed")} passed, ${count("failed")} failed, ${count("skipped")} skipped`;
  const summary = [`${disks} disks: ${counts}, in ${minutes} min`, ...faults].join("\n  ");
  return { summary, passed: faults.length === 0 };
}

async function main(options: Options): Promise<void> {
  if (!/^[1-9]\d*$/.test(options.workers)) throw new Error("--workers must be a whole number above 0.");
  await installTempest();
  const borrowed = labIsUp();
  const summaries: string[] = [];
  try {
    if (!borrowed) await startLab();
    for (const disks of options.disks ? [options.disks] : (["local", "ceph"] as const)) {
      const { summary, passed } = await runWith(disks, options);
      summaries.push(summary);
      if (!passed) process.exitCode = 1;
    }
  } finally {
    console.log(`\n${summaries.join("\n")}`);
    await (borrowed ? restoreCloud() : removeLab());
  }
}

const program = new Command("npm run test:tempest --")
  .addOption(new Option("--disks <type>", "only the run with these disks").choices(["local", "ceph"]))
  .option("--grep <regex>", "only those of a run's tests whose names match")
  .option("--workers <count>", "classes of tests that run at a time", "4")
  .action(main);

runMain(() => program.parseAsync());
