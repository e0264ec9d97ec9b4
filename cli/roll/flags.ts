import { type Command, InvalidArgumentError, Option } from "commander";
import { z } from "zod";
import { usualJobSeconds } from "../../lib/hypervisors/roll/job";
import type { VerifyOptions } from "../../lib/hypervisors/verify/verify";
import type { RolloutSettings } from "../../lib/rollout/schema";
import type { ClusterOptions } from "../cluster";
import { filled, positiveNumber } from "../flags";
import { migrationFlags, nodesAtOnceFlag, requireNetwork, testServerFlags, withFlags } from "../guest-flags";

export interface Options
  extends ClusterOptions, Partial<Pick<VerifyOptions, "image" | "flavor" | "network" | "volumeType" | "skip">> {
  pool?: string[];
  node?: string[];
  zone?: string[];
  selector?: string;
  kernel?: string;
  behind?: true;
  drain?: true;
  force?: true;
  exec?: string;
  job?: string;
  execTimeoutSeconds?: number;
  logDir?: string;
  until?: Date;
  nodesAtOnce?: RolloutSettings["nodesAtOnce"];
  guestsAtOnce?: number;
  allowReboot?: true;
  allowUnplug?: true;
  allowStuckGuests?: true;
  allowNoSpare?: true;
  takeOver?: true;
  dryRun?: true;
}

export const usualLogDir = "computectl-logs";
/** A time of day that is further off has most likely just passed. */
const mostHoursAhead = 18;

const flag = (flags: string, description: string): Option => new Option(flags, description);

const ofExec = (): Option[] => [
  flag("--job <name>", "names this night's work, so that a second run finds what is left").argParser(jobName),
  flag("--kernel <version>", "only the nodes that run another kernel; each must come back with this one").argParser(
    filled,
  ),
  flag(
    "--exec-timeout-seconds <number>",
    `the time limit for the command, and again for the reboot; ${usualJobSeconds} by default`,
  ).argParser(positiveNumber),
  flag("--log-dir <directory>", `where each node's output is kept; ${usualLogDir} by default`).argParser(filled),
  flag("--allow-stuck-guests", "run the command even under guests that cannot move"),
  flag("--allow-no-spare", "go on, one host at a time, in a zone that could not lose a further host meanwhile"),
];

export function withRollFlags(command: Command): Command {
  const ofDrain = [
    flag("--behind", "move only the guests that have an old QEMU, user or Ceph key").conflicts(["exec", "force"]),
    flag(
      "--exec <command>",
      "run this shell command here for each empty, cordoned host, with NODE_NAME and NODE_ADDRESS set",
    ).argParser(filled),
    ...ofExec(),
    ...migrationFlags(),
    ...testServerFlags(false),
  ];
  return withFlags(command, [
    flag("--pool <name...>", "only the hypervisors of these pools"),
    flag("--node <name...>", "only these nodes; with --drain, also when they are up to date"),
    flag("--zone <name...>", "only the nodes of these zones"),
    flag("--selector <labels>", "only the nodes with these labels, written as for kubectl").argParser(filled),
    flag("--force", "restart the pods that are up to date too, as nova needs after an OpenStack upgrade"),
    nodesAtOnceFlag(),
    flag("--until <time>", "start no node after this time, such as 05:00 or 2030-01-31T05:00").argParser(closingTime),
    flag("--drain", "move each node's guests away first, with the credentials of OS_CLOUD or OS_*"),
    ...ofDrain.map((one) => one.implies({ drain: true })),
    flag("--take-over", "in an emergency, stop another operator who is in the way, and wait for none"),
    flag("--dry-run", "print the plan, and change nothing"),
    flag("--json", "print the steps and their outcome as JSON"),
  ])
    .hook("preAction", requireCompanions)
    .hook("preAction", requireNetwork);
}

function requireCompanions(command: Command): void {
  const { exec, job, kernel, image, flavor } = command.opts<Options>();
  const firstOf = (flags: Option[]): string | undefined =>
    flags.find((one) => command.getOptionValueSource(one.attributeName()) === "cli")?.long;
  const [forExec, forTest] = [firstOf(ofExec()), firstOf(testServerFlags(false))];
  if (forExec && !exec) command.error(`error: ${forExec} is for a command on each host; give --exec <command>`);
  if (exec && !(job ?? kernel))
    command.error(
      "error: give --kernel <version>, or a new --job <name>, by which a second run can tell the hosts that are done",
    );
  if (forTest && !(image && flavor))
    command.error(`error: to verify each host, give both --image <name> and --flavor <name>`);
}

function jobName(text: string): string {
  if (/^\w[\w.+-]{0,62}$/.test(text)) return text;
  throw new InvalidArgumentError("Give up to 63 letters, digits and the marks . _ + -, such as firmware-2030-01.");
}

/** In this machine's time zone, unless it names one. */
function closingTime(text: string): Date {
  const [, hours, minutes] = /^([01]?\d|2[0-3]):([0-5]\d)$/.exec(text) ?? [];
  if (hours === undefined) {
    const isWellFormed = z.iso.datetime({ local: true, offset: true }).safeParse(text).success;
    if (isWellFormed && Date.parse(text) > Date.now()) return new Date(text);
    throw new InvalidArgumentError(
      isWellFormed ? "That time has passed." : "Give a time such as 05:00, or 2030-01-31T05:00.",
    );
  }
  const time = new Date();
  time.setHours(Number(hours), Number(minutes), 0, 0);
  if (Number(time) <= Date.now()) time.setDate(time.getDate() + 1);
  if (Number(time) - Date.now() <= mostHoursAhead * 3_600_000) return time;
  throw new InvalidArgumentError(
    `That is over ${mostHoursAhead} hours off. If you mean it, give the date too, as in 2030-01-31T05:00.`,
  );
}

/** The flags that lead to the same work again. The operator's command may hold a secret, and is left out. */
export function wordsOf(command: Command): string[] {
  const own = withRollFlags(command.createCommand()).options.filter(
    ({ long }) => !["--take-over", "--dry-run", "--json", "--until"].includes(long ?? ""),
  );
  return own.flatMap((option) => {
    const value = command.getOptionValue(option.attributeName()) as string[] | string | number | true | undefined;
    if (value === undefined || command.getOptionValueSource(option.attributeName()) === "default") return [];
    const values = option.long === "--exec" ? ["..."] : value === true ? [] : [value].flat().map(String);
    return [option.long ?? "", ...values];
  });
}
