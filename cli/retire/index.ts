import type { Command } from "commander";
import { type Retired, retireNode } from "../../lib/hypervisors/retire/retire";
import type { Frame } from "../frame";
import { siteCommand } from "../site";

export function retire(frame: Frame): Command {
  return siteCommand(frame, "retire", async (site, { dryRun }: { dryRun?: true }, [node = ""]) => {
    const summary = await retireNode(site, { dryRun, node });
    const isDone = summary.retired && summary.error === undefined;
    return { json: summary, text: asText(summary, dryRun === true), exitCode: isDone ? 0 : 1 };
  })
    .description("take an empty hypervisor out of the stack and of nova, and wipe the stack's keys from it")
    .argument("<node>", "the node to retire, even if it no longer exists")
    .option("--dry-run", "say whether the node could be retired now, and change nothing")
    .option("--json", "print the outcome as JSON");
}

function asText({ node, retired, wiped, obstacles, label = "", rotate, error }: Retired, dryRun: boolean): string[] {
  const is = dryRun ? "would be" : "is";
  const exposure = (secrets: string[]): string[] => [
    "Unless its disks are destroyed, rotate what it held, as docs/operations.md describes:",
    ...secrets.map((name) => `- the credentials in the Secret ${name}`),
    "- the CAs, since its certificates open every hypervisor until they expire",
    "If it returns, run this command again to wipe it.",
  ];
  const lines = [
    ...obstacles,
    ...(error ? [error] : []),
    ...(wiped ? [`To have it join again, run \`kubectl label node ${node} ${label}\`.`] : []),
    ...(rotate ? exposure(rotate) : []),
  ];
  const verdict = retired ? `${is} retired, ${wiped ? "and" : "but NOT"} wiped` : `${is} NOT retired`;
  return [`${node} ${verdict}.`, ...lines.map((line) => `  ${line}`)];
}
