// Flags that several commands on guests have.
import { type Command, Option } from "commander";
import { usualGuestsAtOnce } from "../lib/hypervisors/drain";
import { skippable, type VerifyOptions } from "../lib/hypervisors/verify/verify";
import { countOrPercentage, positiveNumber } from "./flags";

export const nodesAtOnceFlag = (): Option =>
  new Option(
    "--nodes-at-once <number>",
    "a number or a percentage in place of rollout.nodesAtOnce; other operators' nodes count",
  ).argParser(countOrPercentage);

export const migrationFlags = (): Option[] => [
  new Option(
    "--guests-at-once <number>",
    `migrations at a time, from one host or to one; ${usualGuestsAtOnce} by default`,
  ).argParser(positiveNumber),
  new Option("--allow-reboot", "reboot a guest that cannot move live, as with a passed-through device or a vTPM"),
  new Option("--allow-unplug", "move a guest with an SR-IOV port, which nova unplugs for the whole migration"),
];

export const testServerFlags = (isMandatory: boolean): Option[] => [
  new Option(
    "--image <name>",
    "for the test server: a small image that writes to its serial console, such as CirrOS",
  ).makeOptionMandatory(isMandatory),
  new Option("--flavor <name>", "a flavor that these nodes can host").makeOptionMandatory(isMandatory),
  new Option("--network <name>", "the Neutron network for the test server"),
  new Option("--volume-type <name>", "the type of the test volume; Cinder's default type if left out"),
  new Option("--skip <step...>", "leave these steps of the test out").choices(skippable).default([], "none"),
];

export const usualTestSeconds = 300;

export function requireNetwork(command: Command): void {
  const { image, network, skip = [] } = command.opts<Partial<VerifyOptions>>();
  if (image && !network && !skip.includes("network")) command.error("error: give --network <name>, or --skip network");
}

export function withFlags(command: Command, flags: Option[]): Command {
  for (const flag of flags) command.addOption(flag);
  return command;
}
