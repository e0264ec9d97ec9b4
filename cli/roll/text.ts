import { describeResult, hasLeft } from "../../lib/hypervisors/result";
import type { Rolled, Step, Summary } from "../../lib/hypervisors/roll/roll";
import { few } from "../../lib/settings/text";
import { linesOf } from "../output";
import type { Options } from "./flags";

export function asText({ steps, summary, error }: Rolled, options: Options): string[] {
  const isDryRun = options.dryRun === true;
  const remains = ({ node, empty, guests = [], strays = [] }: Step): string[] => {
    const lines = describeResult({ guests: guests.filter((one) => !hasLeft(one)), strays }, isDryRun);
    const heading = `${node} ${isDryRun ? "would NOT be" : "was NOT"} emptied.`;
    return empty === false && lines.length > 0 ? [heading, ...lines.map((one) => `  ${one}`)] : [];
  };
  if (steps.length === 0 && !error) return [nothingToDo(summary, options)];
  const isSummedUp = steps.length > 0 && (options.drain ?? options.until);
  return [
    ...steps.map((step) => line(step, options)),
    ...steps.flatMap(remains),
    ...steps.flatMap(({ node, remark }) => (remark ? `${node}: ${remark}.` : [])),
    ...(error ? linesOf(error) : []),
    ...(isSummedUp ? summaryOf(steps, summary, isDryRun, error === undefined) : []),
  ];
}

function nothingToDo({ doneBefore }: Summary, { job, kernel, behind }: Options): string {
  if (kernel) return `All ${doneBefore} chosen hosts run the kernel ${kernel}.`;
  if (job) return `All ${doneBefore} chosen hosts have had the job ${job}. For new work, give --job a new name.`;
  return behind ? "No guest is behind." : "Nothing is outdated.";
}

function line({ step, node, drain, restart, done, skipped, guests = [] }: Step, { exec }: Options): string {
  const moves = guests.filter(({ outcome }) => outcome === "moved").length;
  const work = [
    ...(drain ? [`drain${moves > 0 ? ` ${counted(moves, "guest")}` : ""}`] : []),
    ...restart.map((app) => `restart ${app}`),
    ...(drain && exec ? ["run the command"] : []),
  ].join(", ");
  const outcome = skipped ? ` (skipped: it ${skipped})` : done ? " (done)" : "";
  return `Step ${step}, node ${node}: ${work || "wait until it is ready"}${outcome}`;
}

function summaryOf(steps: Step[], summary: Summary, isDryRun: boolean, ranToItsEnd: boolean): string[] {
  const { done, doneBefore, skipped, left, migrations } = summary;
  const nodes = (which: (step: Step) => boolean): string =>
    few(
      steps.filter(which).map(({ node }) => node),
      20,
    );
  const before = doneBefore > 0 ? `, besides ${doneBefore} that had been` : "";
  const all = `${done} of ${counted(steps.length, "node")} ${isDryRun ? "would be done" : "done"}${before}`;
  const unfinished = ranToItsEnd ? "Not begun by the closing time" : "Not finished";
  return [
    `${all}, with ${isDryRun ? "about " : ""}${counted(migrations, "migration")}.`,
    ...(skipped > 0
      ? [`${isDryRun ? "Would be skipped" : "Skipped"}: ${nodes((step) => step.skipped !== undefined)}.`]
      : []),
    ...(left > 0 && !isDryRun ? [`${unfinished}: ${nodes((step) => !step.done && !step.skipped)}.`] : []),
  ];
}

const counted = (count: number, noun: string): string => `${count} ${noun}${count === 1 ? "" : "s"}`;
